// What the tests that judge Node itself share. Loading this skips the file on an older Node.
const fs = require("node:fs");
const { json, write } = require("./support");

if (Number(process.versions.node.split(".")[0]) < 20) {
  console.log(`Skipped: the rules cover Node 20 and later, and this is ${process.version}`);
  process.exit(77);
}

let files = 0;
const preload = (text) => ["--preload", write(`preload-${++files}.cjs`, text)];
const program = (text) => write(`program-${++files}.js`, text);

/** A command template for a shell script, which gets the program as $1. */
function wrapper(body) {
  const file = write(`engine-${++files}`, `#!/bin/sh\n${body}\n`);
  fs.chmodSync(file, 0o755);
  return `"${file}" {}`;
}

const conform = (...options) => json(["conform", "--seed", 1, ...options]);
const onNode = (text, ...options) => conform("--engine", "node", ...preload(text), ...options);
const rulesOf = (report) => report.failures.map((failure) => failure.rule);

module.exports = { preload, program, wrapper, conform, onNode, rulesOf };
