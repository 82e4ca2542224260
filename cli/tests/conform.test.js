const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { root, binary, loopcheck, write, scratch, summary, clean } = require("./support");
const { conform, onNode } = require("./on_node");

test("Node raises no alarm, on generated programs or on the corpus", () => {
  const report = conform("--engine", "node", "--programs", 200);
  assert.deepEqual([summary(report), report.differences], [clean, {}]);
  assert.deepEqual(
    summary(conform("--engine", "node", "--strict", path.join(root, "corpus"))),
    clean,
  );
});

test("a fault is shrunk and named, and a baseline then accepts it", () => {
  const preload = "process.nextTick = (f, ...rest) => queueMicrotask(() => f(...rest));";
  const programs = [
    "--programs",
    40,
    "--without",
    "promises,async,language,ports,events,throws,unhandled-rejections,io,timeouts,intervals",
  ];
  const report = onNode(preload, ...programs);
  assert.deepEqual([report.status, report.failures[0].rule], [1, "drain"]);
  assert.ok(report.failures[0].program.split("\n").length <= 10, report.failures[0].program);
  assert.equal(
    loopcheck([
      "check",
      report.failures[0].file,
      report.failures[0].file.replace(/\.m?js$/, ".log"),
    ]).status,
    1,
  );
  assert.equal(
    onNode(
      preload,
      ...programs,
      "--baseline",
      write("baseline.json", "\ufeff" + JSON.stringify(report)),
    ).status,
    0,
  );
});

test("ignored delays, crashes and lost callbacks are findings", () => {
  const program = write("timer.js", 'setTimeout(() => console.log("timer"), 30);');
  for (const [replacement, rule, explanation] of [
    ["(callback) => real(callback, 1)", "timer-not-early", /had to wait \d+ ms/],
    ["() => process.kill(process.pid, 'SIGKILL')", "exactly-once", /killed by signal 9/],
    ["() => real(() => {})", "exactly-once", /output ends after 0 lines/],
  ]) {
    // The probe's own timer is left alone.
    const preload = `const real = setTimeout, faulty = ${replacement}; globalThis.setTimeout = (f, ms) => (ms === 1 ? real(f, ms) : faulty(f));`;
    const { failures } = onNode(preload, program);
    assert.equal(failures[0].rule, rule);
    assert.match(failures[0].explanation, explanation);
  }
});

test("an engine that goes by deadline and not by list raises no alarm", () => {
  // Each real timer runs whichever callback has the earliest deadline.
  const preload = `const real = setTimeout, waiting = [];
    globalThis.setTimeout = (callback, ms) => {
      waiting.push({ callback, deadline: performance.now() + ms });
      waiting.sort((first, second) => first.deadline - second.deadline);
      return real(() => waiting.shift().callback(), ms);
    };`;
  const program = write(
    "lists.js",
    `const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
    setTimeout(() => console.log("due at 300"), 300);
    spin(200);
    setTimeout(() => console.log("due at 350"), 150);
    setTimeout(() => console.log("due at 500"), 300);
    spin(320);`,
  );
  assert.deepEqual(summary(onNode(preload, program)), clean);
});

test("a command template runs any runtime, and what it lacks is left out", () => {
  const lacking = write("lacking.cjs", "delete globalThis.queueMicrotask;");
  const report = conform(
    "--engine",
    `"${process.execPath}" -r "${lacking}" {}`,
    "--profile",
    "ecmascript",
    "--programs",
    16,
  );
  assert.deepEqual([report.status, report.left_out.microtasks], [0, "no queueMicrotask"]);
});

test("a missing engine, a broken preload and a bad baseline give exit code 2", () => {
  for (const [options, message] of [
    [["--engine", "bun", "--binary", "./nothing"], /not found/],
    [["--engine", "rhino"], /unknown engine/],
    [["--engine", "node", "--binary", ""], /value after --binary is empty/],
    [["--engine", "node", "--preload=", "--strict"], /value of --preload is empty/],
    [
      ["--engine", "node", "--preload", write("broken.cjs", 'throw new Error("broken preload");')],
      /broken preload/,
    ],
    [["--engine", "node", "--baseline", write("list.json", "[]")], /list\.json: error/],
  ]) {
    const { status, stderr } = loopcheck(["conform", ...options]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test("a failure is announced as soon as it is confirmed, and shrink goes on with it", () => {
  const fault = write(
    "lifo.cjs",
    "const real = queueMicrotask, jobs = []; globalThis.queueMicrotask = (f) => { jobs.push(f); real(() => jobs.pop()()); };",
  );
  const file = write(
    "two.js",
    'setTimeout(() => {}, 1);\nfor (const name of ["a", "b", "c"]) queueMicrotask(() => console.log(name));\nsetImmediate(() => {});',
  );
  const engine = ["--engine", "node", "--preload", fault];
  assert.match(
    loopcheck(["conform", ...engine, file]).stderr,
    /^Found: +job-fifo is broken in .*two\.js: line 1 is `c`/,
  );
  const shrunk = loopcheck(["shrink", file, ...engine]);
  assert.deepEqual([shrunk.status, shrunk.stdout.split("\n").length], [0, 2]);
  assert.match(loopcheck(["shrink", file, "--engine", "node"]).stderr, /does not fail/);
});

test("one fault is one finding, and a baseline keeps each way that it shows", () => {
  const fault = "Promise.prototype.finally = function () { return this.then(); };";
  const files = [
    'Promise.resolve().finally(() => console.log("lost"));',
    'Promise.resolve().finally().finally(() => { throw 1; }).then(() => console.log("extra"), () => {});',
  ].map((text, index) => write(`finally-${index}.js`, text));
  const report = onNode(fault, ...files);
  assert.deepEqual(
    report.failures.map(({ rule, variants }) => [rule, variants.length]),
    [["finally-cost", 1]],
  );
  const again = onNode(
    fault,
    ...files,
    "--baseline",
    write("variants.json", JSON.stringify(report)),
  );
  assert.deepEqual([again.status, again.accepted.length], [0, 2]);
});

test("a timer that is late on every try is a finding, on a real clock and on a fake one", () => {
  const file = write("late.js", "setTimeout(() => {}, 1); setTimeout(() => {}, 30);");
  const real =
    "const real = setTimeout; globalThis.setTimeout = (f, ms) => real(f, ms > 1 ? 10 * ms : ms);";
  const fake = `let now = 0; const waiting = [];
    globalThis.setTimeout = (f) => waiting.push(f);
    module.exports = { clock: { now: () => now, advance: () => ((now += 30), waiting.shift()?.()) } };`;
  for (const fault of [real, fake])
    assert.deepEqual(
      onNode(fault, file).failures.map(({ rule }) => rule),
      ["timer-not-late"],
    );
});

test("Ctrl-C leaves no process and no folder behind", async () => {
  const temporary = fs.mkdtempSync(path.join(scratch, "tmp"));
  const hangs = write(
    "hangs.cjs",
    'if (require("fs").readFileSync(process.argv[1], "utf8").includes(\'"mode":"alone"\')) for (;;);',
  );
  const child = spawn(binary, ["conform", "--engine", "node", "--preload", hangs, "--jobs", "3"], {
    cwd: scratch,
    env: { ...process.env, TMPDIR: temporary },
  });
  while (fs.readdirSync(temporary).length < 3) {
    assert.equal(child.exitCode, null);
    await sleep(10);
  }
  await sleep(200);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [3, null]);
  assert.deepEqual(fs.readdirSync(temporary), []);
  assert.equal(spawnSync("pgrep", ["-f", temporary]).status, 1);
});

test("timers of a preload's own are not held to an order with those that it left to Node", () => {
  const leftOutBy = (preload) =>
    Object.keys(onNode(preload, "--programs", 4, "--without", "long-delays").left_out).filter(
      (feature) => feature.includes("timers"),
    );
  const returning = (handle) => `const real = setTimeout, clear = clearTimeout;
    globalThis.setTimeout = (...values) => { const timer = real(...values); return ${handle}; };
    globalThis.clearTimeout = (handle) => clear(handle?.timer ?? handle);`;
  assert.deepEqual(leftOutBy(returning("timer")), []);
  assert.deepEqual(leftOutBy(returning("{ timer }")).sort(), ["inner-timers", "timers-promises"]);
});
