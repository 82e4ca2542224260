// zone.js 0.16.4 runs the microtask before the tick.
// @profile node
// @rule drain
process.nextTick(() => console.log("tick"));
queueMicrotask(() => console.log("microtask"));
// @expect tick
// @expect microtask
