// fake-timers 15.5.0 runs the second immediate first.
// @profile node
// @rule immediate-batch
setImmediate(() => {
  queueMicrotask(() => setImmediate(() => console.log("second")));
  setImmediate(() => console.log("first"));
});
// @expect first
// @expect second
