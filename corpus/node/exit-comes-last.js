// process.exit runs the exit listeners and nothing more, and they may change the code.
// @profile node
// @rule exit-event
process.on("beforeExit", () => console.log("never"));
process.on("exit", (code) => {
  console.log("exit", code);
  process.exitCode = 9;
  process.nextTick(() => console.log("never"));
  setImmediate(() => console.log("never"));
});
setImmediate(() => {
  queueMicrotask(() => console.log("never"));
  try { process.exit(4); } finally { console.log("never"); }
});
// @expect exit 4
// @exit 9
