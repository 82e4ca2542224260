// The repeat goes behind a timer that the callback sets, and ahead of one that a tick sets.
// @profile node
// @rule node-interval-rearm
let beats = 0;
const interval = setInterval(() => {
  console.log("beat " + ++beats);
  if (beats === 2) return clearInterval(interval);
  process.nextTick(() => setTimeout(() => console.log("from a tick"), 10));
  setTimeout(() => console.log("from the callback"), 10);
}, 10);
// @expect beat 1
// @expect from the callback
// @expect beat 2
// @expect from a tick
