// Bun 1.5.0 runs the microtask before the listener.
// @profile node
// @rule handler-before-jobs
process.on("uncaughtException", () => console.log("caught"));
Promise.resolve().then(() => console.log("promise"));
throw "error";
// @expect caught
// @expect promise
