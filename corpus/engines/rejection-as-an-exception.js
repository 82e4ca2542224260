// Bun 1.5.0 exits with an error, although a listener takes it.
// @profile node
// @rule exactly-once
process.on("uncaughtException", () => console.log("caught"));
Promise.reject();
// @expect caught
