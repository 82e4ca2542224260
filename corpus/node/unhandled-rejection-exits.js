// With no listener, an unhandled rejection ends the process after the drain.
// @profile node
// @rule node-rejection-report
Promise.reject(new Error("lost"));
queueMicrotask(() => console.log("job"));
setImmediate(() => console.log("never"));
// @expect job
// @exit 1
