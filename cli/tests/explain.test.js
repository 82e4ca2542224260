const assert = require("node:assert/strict");
const { test } = require("node:test");
const { loopcheck, write, read, corpusCases } = require("./support");

test("every corpus case can be explained, in the terminal and as a page", () => {
  for (const file of corpusCases) {
    const expected = Number(/@exit (\d)/.exec(read(file))?.[1] ?? 0);
    const budget = expected === 3 ? ["--max-jobs", 5000] : [];
    const table = loopcheck(["explain", file, ...budget]);
    assert.equal(table.status, expected, file);
    assert.match(table.stdout, /^step .*\n +1 +0\.00 +script/, file);
    assert.equal(
      loopcheck(["explain", file, ...budget, "--html", "case.html"]).status,
      expected,
      file,
    );
  }
});

test("the table names each step's rule, marks free ones, and has no colour in a pipe", () => {
  const { stdout } = loopcheck(["explain", "-"], {
    input:
      "setTimeout(() => {});\nsetImmediate(() => console.log(1));\nprocess.nextTick(() => {});",
  });
  assert.match(stdout, /\n +2 +0\.00 +tick +process\.nextTick, line 3 +drain/);
  assert.match(stdout, /\n +3\* +0\.00 +check +setImmediate, line 2 +immediate-batch +log "1"/);
  assert.match(stdout, /\n +4 +1\.00 +timers /);
  assert.ok(!stdout.includes("\x1b"));
});

test("the table shows errors, what else could have run, and a parting", () => {
  const source =
    'setTimeout(() => { throw new Error("boom"); });\npostMessage(1, "*");\nconsole.error("err");';
  const { stdout } = loopcheck(["explain", "-"], { input: source });
  assert.match(stdout, /stderr: err[^]*stderr: Uncaught Error: boom[^]*at step 2: .*\(line 2\)/);
  const jobs = write("jobs.js", "setTimeout(() => {}, 0);\nPromise.resolve().then(() => {});");
  assert.match(
    loopcheck(["explain", jobs, "--profile", "core", "--inject", "no-checkpoint-after-script"])
      .stdout,
    /> 0\.00 ms {2}run then.* run setTimeout/,
  );
});
