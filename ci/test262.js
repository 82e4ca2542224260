// node test262.js CHECKOUT LOOPCHECK [--verbose]: the work of ci/test262.
const { execFile } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const [checkout, loopcheck, verbose] = process.argv.slice(2);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "loopcheck-test262-"));
const read = (/** @type {string[]} */ ...parts) =>
  fs.readFileSync(path.join(checkout, ...parts), "utf8");

/** @type {Record<string, string[]>} */
const groups = {
  Promise: ["built-ins/Promise"],
  "Array.fromAsync": ["built-ins/Array/fromAsync"],
  await: ["language/expressions/await"],
  "async functions": [
    "built-ins/AsyncFunction",
    "language/expressions/async-arrow-function",
    "language/expressions/async-function",
    "language/statements/async-function",
  ],
  "async generators": [
    "built-ins/AsyncGeneratorFunction",
    "built-ins/AsyncGeneratorPrototype",
    "built-ins/AsyncIteratorPrototype",
    "language/expressions/async-generator",
    "language/statements/async-generator",
  ],
  "for await": ["built-ins/AsyncFromSyncIteratorPrototype", "language/statements/for-await-of"],
  "top-level await": ["language/module-code/top-level-await"],
};

/** @typedef {"pass" | "refused" | "wrong"} Result */

/** Both `key: [a, b]` and a list of lines. @type {(source: string, key: string) => string[]} */
function listIn(source, key) {
  const [, items = ""] =
    new RegExp(`^ *${key}: *(\\[[^\\]]*\\]|(\\n +- .*)+)`, "m").exec(source) ?? [];
  return items.match(/\w[\w.-]*/g) ?? [];
}

/** @type {(source: string, isStrict: boolean) => string} */
function withHarness(source, isStrict) {
  const isAsync = listIn(source, "flags").includes("async");
  const files = [
    "assert.js",
    "sta.js",
    ...(isAsync ? ["doneprintHandle.js"] : []),
    ...listIn(source, "includes"),
  ];
  return [
    isStrict ? '"use strict";' : "",
    "const print = console.log;",
    isAsync ? "globalThis.$DONE = $DONE;" : "",
    ...files.map((file) => read("harness", file)),
    source,
  ].join("\n");
}

/** @type {(file: string, source: string, isStrict: boolean, scheduler: string) => Promise<[Result, string]>} */
function runOnce(file, source, isStrict, scheduler) {
  const flags = listIn(source, "flags");
  const program = path.join(
    scratch,
    file.replaceAll("/", "_") + (flags.includes("module") ? ".mjs" : ""),
  );
  fs.writeFileSync(program, withHarness(source, isStrict));
  const [, phase, type] = /^negative:\s+phase: (\w+)\s+type: (\w+)/m.exec(source) ?? [];
  return new Promise((resolve) =>
    execFile(
      loopcheck,
      ["run", program, "--profile", "ecmascript", "--scheduler", scheduler],
      (error, stdout, stderr) => {
        const detail = (stdout + stderr).split("\n")[0].replace(/^.*?error: /, "");
        const isMalformed = /syntax error|already declared|takes `:`/.test(detail);
        if (error?.code === 2)
          return resolve([
            isMalformed ? (phase === "parse" ? "pass" : "wrong") : "refused",
            detail,
          ]);
        const hasEnded = !flags.includes("async") || stdout === "Test262:AsyncTestComplete\n";
        const isRight = phase ? phase === "runtime" && stderr.includes(type) : !error && hasEnded;
        resolve([isRight ? "pass" : "wrong", detail]);
      },
    ),
  );
}

/** A test passes only in each of its modes. @type {(file: string, source: string) => Promise<[Result, string]>} */
async function runTest(file, source) {
  const flags = listIn(source, "flags");
  const modes = [false, true].filter(
    (isStrict) => !flags.includes(isStrict ? "noStrict" : "onlyStrict"),
  );
  const results = [];
  for (const isStrict of modes)
    results.push(await runOnce(file, source, isStrict, isStrict ? "optimized" : "reference"));
  return (
    results.find(([result]) => result === "wrong") ??
    results.find(([result]) => result === "refused") ??
    results[0]
  );
}

/** By its name, or by the helpers with which tests count jobs. @type {(file: string, source: string) => boolean} */
const isAboutOrder = (file, source) =>
  !/(property|key)-order/.test(file) &&
  (/tick|interleav|order|sequence|queue/.test(path.basename(file)) ||
    source.includes("checkSequence"));

async function main() {
  /** @type {Record<string, Record<Result, number>>} */
  const counts = {};
  const tests = Object.entries(groups).flatMap(([group, folders]) =>
    folders.flatMap((folder) =>
      fs
        .readdirSync(path.join(checkout, "test", folder), { recursive: true, encoding: "utf8" })
        .filter((name) => name.endsWith(".js") && !name.includes("_FIXTURE"))
        .map((name) => ({ group, file: path.join(folder, name) })),
    ),
  );
  const work = async () => {
    for (let test; (test = tests.shift());) {
      const source = read("test", test.file);
      const [result, detail] = await runTest(test.file, source);
      const imports = /\bimport[ (]/.test(source.slice(source.indexOf("---*/")));
      const order = isAboutOrder(test.file, source) && !imports ? ["on order, in one file"] : [];
      for (const row of [test.group, ...order])
        (counts[row] ??= { pass: 0, refused: 0, wrong: 0 })[result]++;
      if (result === "wrong" || (result === "refused" && (verbose || order.length > 0)))
        console.log(`${result} ${test.file}: ${detail}`);
    }
  };
  await Promise.all(os.cpus().map(work));
  fs.rmSync(scratch, { recursive: true });
  console.table(counts);
  process.exitCode = Object.values(counts).some(({ wrong }) => wrong > 0) ? 1 : 0;
}

main();
