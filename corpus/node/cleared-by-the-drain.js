// The drain just before a timer's or an immediate's turn can still clear it.
// @profile node
// @rule node-clear-wins
setTimeout(() => {
  process.nextTick(() => clearTimeout(timer));
  setImmediate(() => queueMicrotask(() => clearImmediate(immediate)));
  const immediate = setImmediate(() => console.log("cleared immediate"));
  setImmediate(() => console.log("last"));
}, 1);
const timer = setTimeout(() => console.log("cleared timer"), 1);
const start = Date.now();
while (Date.now() - start < 5);
// @expect last
