// Deno 2.9.6 turns the throw into an unhandled rejection.
// @profile node
// @rule throw-with-handler
process.on("uncaughtException", (error) => console.log("caught " + error));
require("fs").readFile(__filename, () => { throw "error"; });
// @expect caught error
