// Bun 1.5.0 exits with an error, although a listener takes it.
// @profile node
// @rule node-rejection-report
process.on("uncaughtException", () => console.log("caught"));
Promise.reject();
// @expect caught
