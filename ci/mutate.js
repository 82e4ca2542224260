// node mutate.js SOURCE BUILD COUNT SEED: the work of ci/mutate, on a copy that it has set up.
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const [source, build, count, seed] = process.argv.slice(2);

/** @type {[RegExp, string][]} */
const changes = [
  [/ == /, " != "],
  [/ != /, " == "],
  [/ < /, " <= "],
  [/ <= /, " < "],
  [/ > /, " >= "],
  [/ >= /, " > "],
  [/ && /, " || "],
  [/ \|\| /, " && "],
  [/ \+ 1\b/, " + 2"],
  [/ - 1\b/, ""],
  [/\(!(?=\w)/, "("],
  [/\breturn (true|false);/, "return !$1;"],
  // Drops a statement that is a call or an assignment.
  [
    /^( +)(?!return|using|break|continue|throw)(\+\+|--)?[\w.>[\]-]+(\(.*\)| [|&+-]?= .*)?;$/,
    "$1;",
  ],
];

/** @typedef {{ file: string, line: number, before: string, after: string }} Mutant */

/** @returns {Mutant[]} In an order that depends on the seed and on each mutant's text alone. */
function allMutants() {
  const files = ["", "loopcheck", "loopcheck/detail"].flatMap((folder) =>
    fs
      .readdirSync(path.join(source, "optimized", folder))
      .filter((name) => /\.[ch]pp$/.test(name))
      .map((name) => path.join("optimized", folder, name)),
  );
  const mutants = files.flatMap((file) =>
    fs
      .readFileSync(path.join(source, file), "utf8")
      .split("\n")
      .flatMap((before, line) => {
        if (/^\s*(\/\/|#|template|(static_)?assert)/.test(before)) return [];
        return changes
          .filter(([pattern]) => pattern.test(before))
          .map(([pattern, replacement]) => ({
            file,
            line,
            before,
            after: before.replace(pattern, replacement),
          }));
      }),
  );
  const rank = (/** @type {Mutant} */ { file, before, after }) =>
    createHash("sha1")
      .update(seed + file + before + after)
      .digest("hex");
  return mutants.sort((first, second) => rank(first).localeCompare(rank(second)));
}

/** A mutant may loop or allocate for ever. @type {(seconds: number, ...command: string[]) => boolean} */
function succeeds(seconds, ...command) {
  return (
    spawnSync(
      "prlimit",
      ["--as=4000000000", "timeout", "-s", "KILL", String(seconds), ...command],
      { cwd: build, stdio: "ignore" },
    ).status === 0
  );
}

/** The cheapest checks first. @type {[string, string[], () => boolean][]} */
const stages = [
  [
    "verify",
    ["loopcheck"],
    // A default run has several times as many.
    () =>
      [1000, 8000].every((programs) =>
        succeeds(
          programs / 125,
          "bin/loopcheck",
          "verify",
          "--seed",
          "1",
          "--programs",
          String(programs),
        ),
      ),
  ],
  [
    "the loop's tests",
    ["optimized_tests", "memory_tests"],
    () =>
      succeeds(
        60,
        "ctest",
        "--timeout",
        "15",
        "--stop-on-failure",
        "-j2",
        "-R",
        "^(optimized|memory)\\.",
      ),
  ],
  [
    "the properties",
    ["properties_tests"],
    () => succeeds(60, "ctest", "--stop-on-failure", "-j2", "-R", "LoopApi"),
  ],
  [
    "the corpus",
    [],
    () =>
      succeeds(
        30,
        "bin/loopcheck",
        "corpus",
        ...["browser", "core", "cpp", "reports"].map((name) => "share/loopcheck/corpus/" + name),
      ),
  ],
  [
    "the thread tests",
    ["threads_tests"],
    () => spawnSync("ctest", ["--timeout", "30", "-R", "^threads\\."], { cwd: build }).status === 0,
  ],
];

/** @returns {string | undefined} What notices the change, "" if nothing does, and nothing if it does not compile. */
function catcher() {
  for (const [name, targets, passes] of stages) {
    if (
      targets.length > 0 &&
      spawnSync("ninja", targets, { cwd: build, stdio: "ignore" }).status !== 0
    )
      return undefined;
    if (!passes()) return name;
  }
  return "";
}

const failing = catcher() ?? "the build";
if (failing !== "") throw new Error(`before anything is changed, there is a failure in ${failing}`);
let [tried, survivors, byVerify] = [0, 0, 0];
for (const { file, line, before, after } of allMutants()) {
  if (tried === Number(count)) break;
  const original = fs.readFileSync(path.join(source, file), "utf8");
  fs.writeFileSync(
    path.join(source, file),
    original
      .split("\n")
      .map((text, index) => (index === line ? after : text))
      .join("\n"),
  );
  const caughtBy = catcher();
  fs.writeFileSync(path.join(source, file), original);
  if (caughtBy === undefined) continue;
  tried++;
  if (caughtBy === "") survivors++;
  if (caughtBy === "verify") byVerify++;
  console.log(
    `${caughtBy === "" ? "SURVIVED" : "caught by " + caughtBy}: ${file}:${line + 1}: ${before.trim()}  =>  ${after.trim()}`,
  );
}
console.log(`${tried - survivors} of ${tried} changes caught, ${byVerify} by verify alone`);
process.exitCode = survivors > 0 ? 1 : 0;
