// Bun 1.5.0 runs the immediate, although nothing handles the error.
// @profile node
// @rule throw-with-handler
require("fs").stat(__filename, () => {
  setImmediate(() => console.log("immediate"));
  console.log("stat");
  throw "error";
});
// @expect stat
// @exit 1
