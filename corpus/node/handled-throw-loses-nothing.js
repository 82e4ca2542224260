// The handler runs at once, and the queued work goes on.
// @profile node
// @rule throw-with-handler
process.on("uncaughtException", (error) => console.log("handler " + error));
queueMicrotask(() => { throw "job"; });
queueMicrotask(() => console.log("next job"));
process.nextTick(() => console.log("tick"));
throw "script";
// @expect handler script
// @expect tick
// @expect handler job
// @expect next job
