// Deno 2.9.6 runs the timer before the tick.
// @profile node
// @rule drain
setTimeout(() => console.log("timer"), 0);
process.nextTick(() => console.log("tick"));
// @expect tick
// @expect timer
