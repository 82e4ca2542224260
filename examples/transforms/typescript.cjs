// loopcheck conform --transform 'node typescript.cjs {}'
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

// tsc prints no code, so it writes to a folder.
const file = process.argv[2];
const folder = fs.mkdtempSync(path.join(require("node:os").tmpdir(), "lowered-"));
const tsc = path.join(require.resolve("typescript/package.json"), "../bin/tsc");
const options = [
  "--ignoreConfig",
  "--allowJs",
  "--noCheck",
  "--target",
  "es2016",
  "--outDir",
  folder,
];
execFileSync(process.execPath, [tsc, ...options, file], { stdio: ["ignore", 2, 2] });
process.stdout.write(fs.readFileSync(path.join(folder, path.basename(file))));
fs.rmSync(folder, { recursive: true });
