// node report.js RESULTS LOOPCHECK: adds Node's figures to Google Benchmark's, and prints the ratios.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vm = require("node:vm");

const [resultsFile, loopcheck] = process.argv.slice(2);
const chainLength = 1_000_000;
const repetitions = 5;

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

/** @type {(items: number, work: () => Promise<unknown>) => Promise<number>} */
async function cpuNanosecondsPerItem(items, work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return ((user + system) * 1000) / items;
}

/** The same work as in loop.cpp. @type {Record<string, () => Promise<unknown>>} */
const chains = {
  microtask_chain: () =>
    new Promise((finish) => {
      let done = 0;
      const link = () => (++done < chainLength ? queueMicrotask(link) : finish(done));
      queueMicrotask(link);
    }),
  async then_chain() {
    for (let done = 0; done < chainLength;) {
      let chain = Promise.resolve(done);
      for (let link = 0; link < 1000; link++) chain = chain.then((count) => count + 1);
      done = await chain;
    }
  },
  async await_loop() {
    for (let done = 0; done < chainLength;) done += await Promise.resolve(1);
  },
};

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

/** @type {[string, number | undefined][]} */
const targets = [
  ["set_and_fire 100000", 4],
  ["set_and_fire 1000000", 2],
  ["cancel_and_set 100000", 5],
  ["cancel_and_set 1000000", 2],
  ["microtask_chain", 3],
  ["then_chain", 2],
  ["await_loop", 2],
  ["verify", 5],
  ["verify on two jobs", 1.8],
  ["generated_programs", undefined],
];

async function main() {
  for (const result of JSON.parse(fs.readFileSync(resultsFile, "utf8")).benchmarks) {
    if (result.error_occurred) throw new Error(`${result.name}: ${result.error_message}`);
    const [work, contender, size = ""] = result.run_name.split("/");
    if (result.aggregate_name === "median")
      note(`${work} ${size}`.trim(), contender, 1e9 / result.items_per_second);
  }
  const node = "Node " + process.versions.node;
  for (const [work, chain] of Object.entries(chains))
    note(work, node, await median(() => cpuNanosecondsPerItem(chainLength, chain)));
  note("verify", "loopcheck", await median((seed) => verifyNanoseconds(5000, 1, seed)));
  note("verify", node, await median((seed) => nodeNanoseconds(5000, seed)));
  note("verify on two jobs", "one job", await median((seed) => verifyNanoseconds(30_000, 1, seed)));
  note(
    "verify on two jobs",
    "loopcheck",
    await median((seed) => verifyNanoseconds(30_000, 2, seed)),
  );

  console.log(
    "work".padEnd(24) + "ns each".padStart(9) + "ratio".padStart(8) + "  target      against",
  );
  for (const [work, target] of targets) {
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
      `${work.padEnd(24)}${own.toFixed(1).padStart(9)}${ratio.toFixed(1).padStart(7)}x  ${verdict.padEnd(12)}${against}`,
    );
  }
}

main();
