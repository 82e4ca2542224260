// Bun 1.5.0 runs the second timer, although nothing handles the error.
// @profile node
// @rule throw-with-handler
setTimeout(() => {
  console.log("first");
  throw "error";
}, 0);
setTimeout(() => console.log("second"), 0);
// @expect first
// @exit 1
