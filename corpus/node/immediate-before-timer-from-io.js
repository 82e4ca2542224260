// From an I/O callback, an immediate goes before a timer, however long the callback blocks.
// @profile node
// @rule io-then-immediate
// @rule io-completion
const fs = require("node:fs");
fs.readFile(__filename, () => {
  setTimeout(() => console.log("timer"), 0);
  setImmediate(() => console.log("immediate"));
  const start = performance.now();
  do {} while (performance.now() - start < 5);
});
// @expect immediate
// @expect timer
