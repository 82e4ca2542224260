// The packed file, as a JavaScript maintainer gets it, and the GitHub Action on top of it.
const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, binary, scratch, write, read } = require("./support");
require("./on_node");

const run = (command, args, env) =>
  spawnSync(command, args, { cwd: scratch, encoding: "utf8", env: { ...process.env, ...env } });
const installed = path.join(scratch, "node_modules/loopcheck");
const npx = (line) =>
  run("npx", ["--offline", "--no-update-notifier", "loopcheck", ...line.split(" ")]);

execFileSync(path.join(root, "packaging/pack-npm.sh"), [path.join(binary, "../.."), scratch]);
const packed = fs.readdirSync(scratch).find((name) => name.endsWith(".tgz"));
write("package.json", "{}");
execFileSync("npm", ["install", "--offline", "--no-audit", "--no-update-notifier", "./" + packed], {
  cwd: scratch,
});
fs.symlinkSync(path.join(root, "node_modules/@jest"), path.join(scratch, "node_modules/@jest"));

test("it needs only the C library, and has no script or dependency", () => {
  const needed = run("readelf", ["-d", path.join(installed, "bin/loopcheck")]).stdout.match(
    /(?<=Shared library: \[)[^.]*/g,
  );
  assert.deepEqual(
    needed.filter((name) => !/^(libc|libm|ld-linux.*)$/.test(name)),
    [],
  );
  const manifest = JSON.parse(read(installed, "package.json"));
  assert.deepEqual([manifest.scripts, manifest.dependencies], [undefined, undefined]);
  assert.match(read(installed, manifest.types), /interface Preload/);
  assert.match(npx("corpus").stdout, /^\d+ passed, 0 failed/);
});

test("on another platform it says so", () => {
  const pretend = write(
    "pretend.cjs",
    'Object.defineProperty(process, "platform", { value: "darwin" });',
  );
  const { status, stderr } = run("node", ["-r", pretend, path.join(installed, "launch.js")]);
  assert.equal(status, 2);
  assert.match(stderr, /is for Linux .* this is darwin/);
});

test("the Jest example gives a report, and the action annotates what its baseline lacks", () => {
  const preload = "node_modules/loopcheck/examples/preloads/jest.cjs";
  const { status, stdout } = npx(`conform --preload ${preload} --seed 1 --programs 30 --json`);
  const report = JSON.parse(stdout);
  assert.deepEqual(
    [status, report.synchronous, report.packages],
    [1, true, ["@jest/fake-timers 30.5.2"]],
  );
  assert.ok(report.failures.some(({ rule }) => rule === "node-delay-coercion"));
  assert.ok(report.failures.every(({ rule }) => rule !== "drain"));

  const action = (env) =>
    run("node", [path.join(root, "packaging/action.js")], {
      INPUT_PRELOAD: preload,
      GITHUB_STEP_SUMMARY: write("summary.md", ""),
      ...env,
    });
  const known = action({ INPUT_BASELINE: write("known.json", stdout) });
  assert.deepEqual([known.status, known.stdout.includes("::error")], [0, false]);
  write("a.js", "setTimeout(() => console.log(1), 1);\nsetTimeout(() => console.log(0), 0);\n");
  const fresh = action({ INPUT_ARGUMENTS: "a.js" });
  assert.equal(fresh.status, 1);
  assert.match(
    fresh.stdout,
    /^::error file=\S+,title=node-delay-coercion is broken::.*%0AsetTimeout/m,
  );
  assert.match(read("summary.md"), /## To reproduce/);
});
