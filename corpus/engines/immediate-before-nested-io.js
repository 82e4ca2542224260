// Deno 2.9.6 often completes the second read before the immediate.
// @profile node
// @rule poll-batch
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
const fs = require("fs");
setImmediate(() => fs.readFile(__filename, () => {
  setImmediate(() => console.log("immediate"));
  fs.readFile(__filename, () => console.log("read"));
  spin(10);
}));
// @expect immediate
// @expect read
