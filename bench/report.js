// node report.js RESULTS LOOPCHECK: adds Node's figures to Google Benchmark's, and prints the ratios.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vm = require("node:vm");
const { cpuNanosecondsPerItem, nodeWorks } = require("./node.js");

const [resultsFile, loopcheck] = process.argv.slice(2);
const repetitions = 3;

/** For each work, each contender's nanoseconds per item. @type {Map<string, Map<string, number>>} */
const figures = new Map();

/** @type {(work: string, contender: string, nanoseconds: number) => void} */
function note(work, contender, nanoseconds) {
  figures.set(work, (figures.get(work) ?? new Map()).set(contender, nanoseconds));
}

/** @param {(repetition: number) => number | Promise<number>} measure */
async function median(measure) {
  const values = [];
  for (let repetition = 0; repetition < repetitions; repetition++)
    values.push(await measure(repetition));
  return values.sort((first, second) => first - second)[repetitions >> 1];
}

/** @type {(programs: number, jobs: number, seed: number) => number} */
function verifyNanoseconds(programs, jobs, seed) {
  const options = [
    "--profile",
    "ecmascript",
    "--programs",
    programs,
    "--jobs",
    jobs,
    "--seed",
    seed,
    "--json",
  ];
  return (
    (JSON.parse(execFileSync(loopcheck, ["verify", ...options.map(String)], { encoding: "utf8" }))
      .seconds *
      1e9) /
    programs
  );
}

/**
 * Node compiles and runs each program once, with a console that discards. Reading is not measured.
 * @type {(programs: number, seed: number) => Promise<number>}
 */
function nodeNanoseconds(programs, seed) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "loopcheck-bench-"));
  execFileSync(loopcheck, [
    "gen",
    "--profile",
    "ecmascript",
    "--count",
    String(programs),
    "--seed",
    String(seed),
    "--out",
    folder,
  ]);
  const sources = fs
    .readdirSync(folder)
    .map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  fs.rmSync(folder, { recursive: true });
  return cpuNanosecondsPerItem(programs, async () => {
    for (const source of sources) {
      vm.compileFunction(source, ["console"])({ log() {} });
      await new Promise(setImmediate);
    }
  });
}

/** Against the fastest peer, it is twice the speed. @type {Record<string, number | undefined>} */
const otherTargets = { verify: 7, "verify on two jobs": 1.8, generated_programs: undefined };

async function main() {
  for (const result of JSON.parse(fs.readFileSync(resultsFile, "utf8")).benchmarks) {
    if (result.error_occurred) throw new Error(`${result.name}: ${result.error_message}`);
    const [work, contender, ...settings] = result.run_name.split("/");
    const sizes = settings.filter(Number).join(" turn ");
    if (result.aggregate_name === "median")
      note(`${work} ${sizes}`.trim(), contender, 1e9 / result.items_per_second);
  }
  const node = "Node " + process.versions.node;
  for (const [name, measure] of nodeWorks) {
    const nanoseconds = await median(measure);
    // Node reads its clock for each timer, so it has the same figure however often the others turn.
    for (const work of figures.keys())
      if (work === name || work.startsWith(name + " turn")) note(work, node, nanoseconds);
  }
  note("verify", "loopcheck", await median((seed) => verifyNanoseconds(5000, 1, seed)));
  note("verify", node, await median((seed) => nodeNanoseconds(5000, seed)));
  note("verify on two jobs", "one job", await median((seed) => verifyNanoseconds(30_000, 1, seed)));
  note(
    "verify on two jobs",
    "loopcheck",
    await median((seed) => verifyNanoseconds(30_000, 2, seed)),
  );

  console.log(
    "work".padEnd(32) + "ns each".padStart(9) + "ratio".padStart(8) + "  target      against",
  );
  for (const work of [...figures.keys()].sort()) {
    const target = work in otherTargets ? otherTargets[work] : 2;
    const all = [...(figures.get(work) ?? [])];
    const own = all.find(([contender]) => contender === "loopcheck")?.[1] ?? NaN;
    const peers = all
      .filter(([contender]) => contender !== "loopcheck")
      .sort((first, second) => first[1] - second[1]);
    const ratio = peers[0][1] / own;
    const verdict = target === undefined ? "" : `${target}x ${ratio >= target ? "met" : "MISSED"}`;
    const against = peers
      .map(([contender, nanoseconds]) => `${contender} ${nanoseconds.toFixed(1)}`)
      .join(", ");
    console.log(
      `${work.padEnd(32)}${own.toFixed(1).padStart(9)}${ratio.toFixed(1).padStart(7)}x  ${verdict.padEnd(12)}${against}`,
    );
  }
}

main();
