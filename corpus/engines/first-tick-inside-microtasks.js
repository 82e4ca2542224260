// Bun 1.5.0 runs a process's first tick inside the microtask drain.
// @profile node
// @rule drain
queueMicrotask(() => process.nextTick(() => console.log("tick")));
Promise.resolve().then(() => console.log("promise"));
// @expect promise
// @expect tick
