// Nothing correct is accused by conform.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { loopcheck, write, summary, clean } = require("./support");
const { preload, program, wrapper, conform, onNode, rulesOf } = require("./on_node");

const timer = program('setTimeout(() => console.log("timer"), 1);');

test("a slow start breaks no rule", () => {
  const slow = wrapper('sleep 5.2; exec node "$1"');
  assert.deepEqual(summary(conform("--engine", slow, timer)), clean);
  const { status, stderr } = loopcheck(["conform", "--engine", slow, timer, "--timeout", 0.5]);
  assert.equal(status, 3);
  assert.match(stderr, /did not start .* --timeout/);
});

test("output that is not the program's breaks no rule", () => {
  const chatty = wrapper('printf "Starting... "; node "$1"; status=$?; echo Done; exit $status');
  assert.deepEqual(summary(conform("--engine", chatty, "--programs", 16)), clean);
  const announces = `const real = queueMicrotask;
    globalThis.queueMicrotask = (callback) => real(callback);
    Promise.resolve().then(() => console.log("library ready"));
    process.on("exit", () => process.stdout.write("bye"));`;
  assert.deepEqual(summary(onNode(announces, "--programs", 16)), clean);
});

test("a fake clock that runs one timer at a time is advanced until nothing is pending", () => {
  const clock = `const waiting = [];
    let now = 0;
    globalThis.setTimeout = (callback, delay, ...values) => {
      const timer = { run: () => callback(...values), due: now + (delay || 1) };
      waiting.push(timer);
      return timer;
    };
    globalThis.clearTimeout = (timer) => { if (timer) timer.run = () => {}; };
    const advance = async () => {
      const next = waiting.sort((first, second) => first.due - second.due).shift();
      now = next?.due ?? now;
      next?.run();
    };
    module.exports = { clock: { now: () => now, advance }, without: ["intervals", "odd-delays"] };`;
  assert.deepEqual(summary(onNode(clock, "--programs", 24)), clean);
});

test("a command that runs a module's file as a script is judged as a script", () => {
  const runner = write(
    "runner.cjs",
    'new Function(require("fs").readFileSync(process.argv[2], "utf8"))();',
  );
  const module = write(
    "module.mjs",
    'process.nextTick(() => console.log("tick")); queueMicrotask(() => console.log("job"));',
  );
  assert.deepEqual(summary(conform("--engine", `node "${runner}" {}`, module)), clean);
});

test("a read that may fail is inconclusive, and says why", () => {
  for (const source of [
    'require("fs").readFile("/nonexistent", (error) => console.log(error ? "error" : "ok"));',
    'require("fs").promises.readFile("/nonexistent").then(() => console.log("ok"));',
  ]) {
    const report = conform("--engine", "node", program(source));
    assert.deepEqual([report.status, report.failures], [3, []]);
    assert.match(report.undecided[0].explanation, /reads a file other than its own/);
  }
});

test("Node's way to repeat an interval passes in the core profile", () => {
  const interval = program(`// @profile core
    let n = 0;
    const id = setInterval(() => {
      console.log("tick");
      if (++n === 2) clearInterval(id);
      else queueMicrotask(() => setTimeout(() => console.log("timeout"), 20));
    }, 20);`);
  const options = ["--engine", "node {}", "--profile", "core", interval];
  assert.deepEqual(summary(conform(...options)), clean);
  const strict = loopcheck(["check", interval, "-", "--strict"], { input: "tick\ntick\ntimeout" });
  assert.match(strict.stdout, /Rule: interval-rearm/);
});

test("a shell that cannot clear a timer is not asked to", () => {
  const shell = write(
    "shell.cjs",
    `const source = require("fs").readFileSync(process.argv[2], "utf8");
    // One timer at a time, by deadline, on a clock of its own.
    const waiting = [];
    let now = 0;
    const turn = () => {
      const next = waiting.sort((first, second) => first.due - second.due).shift();
      now = Math.max(now, next.due);
      next.run();
    };
    require("vm").runInNewContext(source, {
      console,
      performance: { now: () => (now += 0.001) },
      setTimeout(run, delay) { waiting.push({ run, due: now + delay }); setImmediate(turn); },
    });`,
  );
  const report = conform(
    "--engine",
    `node "${shell}" {}`,
    "--programs",
    24,
    "--without",
    "busy-waits",
  );
  assert.deepEqual(summary(report), clean);
  assert.deepEqual([report.profile, report.left_out.clears], ["core", "no clearTimeout"]);
});

test("a difference from Node is counted in one line, and fails with --strict", () => {
  // Each timer is a little late, which nothing forbids.
  const late = preload(
    "const real = setTimeout; globalThis.setTimeout = (f, d) => real(f, d + 30);",
  );
  const overdue = program(`setTimeout(() => console.log("timer"), 1);
    setImmediate(() => console.log("immediate"));
    const end = Date.now() + 5; while (Date.now() < end);`);
  const { status, stdout } = loopcheck(["conform", "--engine", "node", ...late, overdue]);
  assert.equal(status, 0);
  assert.match(stdout, /^Differs from Node .*: 1 program \(opening-timer-phase 1\)$/m);
  assert.deepEqual(rulesOf(conform("--engine", "node", ...late, overdue, "--strict")), [
    "opening-timer-phase",
  ]);
});
