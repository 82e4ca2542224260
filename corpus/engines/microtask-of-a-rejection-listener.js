// Bun 1.5.0 exits without running the microtask.
// @profile node
// @rule exactly-once
process.on("unhandledRejection", () => queueMicrotask(() => console.log("microtask")));
Promise.reject();
// @expect microtask
