#!/usr/bin/env node
// Starts the binary that the package holds.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

/** @param {string} reason */
function refuse(reason) {
  const { arch } = manifest.loopcheck;
  console.error(`loopcheck: this package is for Linux on ${arch} with glibc, and ${reason}.`);
  console.error("Use a container or WSL, or build it from its source.");
  process.exit(2);
}

const manifest = JSON.parse(fs.readFileSync(path.join(__dirname, "package.json"), "utf8"));
if (process.platform !== "linux" || process.arch !== manifest.loopcheck.arch)
  refuse(`this is ${process.platform} on ${process.arch}`);

const child = spawn(path.join(__dirname, "bin/loopcheck"), process.argv.slice(2), {
  stdio: "inherit",
});
child.on("error", (error) => refuse(`it does not start here (${error.message})`));
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) =>
  process.exit(code ?? 128 + require("node:os").constants.signals[signal ?? "SIGKILL"]),
);
