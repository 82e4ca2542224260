// The repeat is armed after the callback and its microtasks, even if it throws.
// @profile browser
// @rule interval-rearm
// @rule interval-departures
onerror = () => true;
let beats = 0;
const interval = setInterval(() => {
  console.log("beat " + ++beats);
  if (beats === 2) return clearInterval(interval);
  queueMicrotask(() => setTimeout(() => console.log("timeout"), 10));
  throw "slip";
}, 10);
// @expect beat 1
// @expect timeout
// @expect beat 2
