// node fuzz_faults.js LOOPCHECK FUZZER SECONDS: the work of ci/fuzz-faults.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const [loopcheck, fuzzer, limit] = process.argv.slice(2);
const out = fs.mkdtempSync(path.join(os.tmpdir(), "loopcheck-fuzz-"));
process.on("exit", () => fs.rmSync(out, { recursive: true }));
/** @type {(...options: string[]) => any} */
const ask = (...options) =>
  JSON.parse(spawnSync(loopcheck, [...options, "--json"], { encoding: "utf8" }).stdout);

/** @type {Record<string, { verify: number, fuzzer: number }[]>} */
const groups = { common: [], rare: [], deep: [] };
const { faults, deep_faults: deepFaults } = ask("faults");
for (const { name, rare } of [...faults, ...deepFaults]) {
  const group = rare === undefined ? "deep" : rare ? "rare" : "common";
  const { failures, seconds } = ask(
    "verify",
    "--inject",
    name,
    "--seed",
    "1",
    "--jobs",
    "1",
    "--time",
    limit,
    "--out",
    out,
  );
  const start = performance.now();
  const { status } = spawnSync(
    fuzzer,
    [
      "-seed=1",
      "-max_len=3000",
      "-len_control=0",
      "-timeout=2",
      `-max_total_time=${limit}`,
      `-artifact_prefix=${out}/`,
    ],
    { env: { ...process.env, LOOPCHECK_INJECT: name }, stdio: "ignore" },
  );
  const times = {
    verify: failures.length > 0 ? seconds : Infinity,
    fuzzer: status === 0 ? Infinity : (performance.now() - start) / 1000,
  };
  groups[group].push(times);
  console.log(
    `${name.padEnd(34)}verify ${times.verify.toFixed(3)} s, fuzzer ${times.fuzzer.toFixed(3)} s`,
  );
}
for (const [group, all] of Object.entries(groups)) {
  const medians = /** @type {const} */ (["verify", "fuzzer"]).map((way) => {
    const sorted = all.map((times) => times[way]).sort((first, second) => first - second);
    return `${way} catches ${sorted.filter(Number.isFinite).length} in a median of ${sorted[sorted.length >> 1].toFixed(3)} s`;
  });
  const wins = all.filter((times) => times.fuzzer < times.verify).length;
  console.log(
    `Of ${all.length} ${group} faults, ${medians.join(", and ")}. The fuzzer is first on ${wins}.`,
  );
}
