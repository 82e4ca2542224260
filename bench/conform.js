// node conform.js LOOPCHECK [OTHER]: how fast `conform` judges each engine on PATH, and how much faster
// than another build of loopcheck.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const out = fs.mkdtempSync(path.join(os.tmpdir(), "loopcheck-bench-"));
process.on("exit", () => fs.rmSync(out, { recursive: true }));

/** @type {(loopcheck: string, options: string[]) => { programs: number, callbacks: number, seconds: number } | undefined} */
function conform(loopcheck, options) {
  const { stdout } = spawnSync(
    loopcheck,
    ["conform", ...options, "--seed", "1", "--json", "--out", out],
    { encoding: "utf8", maxBuffer: 2 ** 28 },
  );
  return stdout === "" ? undefined : JSON.parse(stdout);
}

for (const options of [
  ["--engine", "node", "--time", "20"],
  ["--engine", "chromium", "--time", "20"],
  ["--engine", "bun"],
]) {
  const [own, other] = process.argv.slice(2).map((loopcheck) => conform(loopcheck, options));
  const name = "conform " + options.join(" ");
  if (own === undefined) {
    console.log(`${name}: skipped, since the engine is missing`);
    continue;
  }
  const rates = /** @type {const} */ (["programs", "callbacks"]).map((what) => {
    const ratio = other
      ? ` (${(own[what] / own.seconds / (other[what] / other.seconds)).toFixed(1)}x)`
      : "";
    return `${(own[what] / own.seconds).toFixed(0)} ${what} a second${ratio}`;
  });
  const before = other ? `, against ${other.programs} in ${other.seconds.toFixed(1)} s` : "";
  console.log(
    `${name}: ${rates.join(", ")}; ${own.programs} programs in ${own.seconds.toFixed(1)} s${before}`,
  );
}
