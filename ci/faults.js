// node ci/faults.js LOOPCHECK [OPTION...]: runs a default `conform` on Node against each fault of
// runtime_faults.js, and says how it came out.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const faults = require("./runtime_faults");

const [loopcheck, ...options] = process.argv.slice(2);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "loopcheck-faults-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const MOST_LINES = 10;
const HELPERS = `const wrap = (owner, name, change) => (owner[name] = change(owner[name]));
const disable = (api, method) =>
  wrap(globalThis, api, (real) => (...values) =>
    Object.assign(real(...values), { [method]() { return this; } }));
`;

let [caught, clean] = [0, 0];
for (const [name, [rule, install]] of Object.entries(faults)) {
  const preload = path.join(folder, name + ".cjs");
  fs.writeFileSync(preload, `${HELPERS}(${install})(wrap, disable);`);
  const { stdout } = spawnSync(
    loopcheck,
    ["conform", "--engine", "node", "--preload", preload, "--out", folder, "--json", ...options],
    { encoding: "utf8", maxBuffer: 2 ** 28 },
  );
  /** @type {{ failures: { rule: string, program: string }[], seconds: number }} */
  const { failures, seconds } = JSON.parse(stdout);
  const lines = failures.map(({ program }) => program.split("\n").length - 1);
  caught += Number(failures.length > 0);
  clean += Number(failures.length === 1 && failures[0].rule === rule && lines[0] <= MOST_LINES);
  const found = failures.map((failure, index) => `${failure.rule} in ${lines[index]} lines`);
  console.log(
    `${name.padEnd(32)}${seconds.toFixed(0).padStart(3)} s  ${found.join(", ") || "NOT CAUGHT"}`,
  );
}
const total = Object.keys(faults).length;
console.log(
  `${caught} of ${total} caught; ${clean} as one finding, with its rule and at most ${MOST_LINES} lines`,
);
process.exitCode = caught === total ? 0 : 1;
