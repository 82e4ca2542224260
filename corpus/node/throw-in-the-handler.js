// A throw in the handler of uncaught exceptions ends the process with code 7.
// @profile node
// @rule exit-code
process.on("uncaughtException", (error) => {
  console.log("handler", error.message);
  throw error;
});
setTimeout(() => console.log("never"), 20);
setImmediate(() => { throw new Error("first"); });
// @expect handler first
// @exit 7
