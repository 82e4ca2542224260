// After a handled throw, the next immediate runs before the thrower's tick and microtask.
// @profile node
// @rule throw-postpones-drain
process.on("uncaughtException", () => console.log("handler"));
setImmediate(() => {
  queueMicrotask(() => console.log("job"));
  process.nextTick(() => console.log("tick"));
  throw "slip";
});
setImmediate(() => console.log("second"));
setImmediate(() => console.log("third"));
// @expect handler
// @expect second
// @expect tick
// @expect job
// @expect third
