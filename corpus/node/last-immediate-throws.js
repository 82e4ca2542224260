// When the last immediate throws, one that it set runs in the same phase, before the drain.
// @profile node
// @rule throw-postpones-drain
process.on("uncaughtException", () => console.log("handler"));
setImmediate(() => {
  process.nextTick(() => console.log("tick"));
  setImmediate(() => console.log("new immediate"));
  throw "slip";
});
// @expect handler
// @expect new immediate
// @expect tick
