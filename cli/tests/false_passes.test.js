// Nothing broken passes conform, and neither does a run that checked nothing.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { binary, scratch, loopcheck, json, write, read } = require("./support");
const { preload, program, wrapper, conform, onNode, rulesOf } = require("./on_node");

const LOSES_TIMERS =
  "const real = setTimeout; globalThis.setTimeout = (f, d) => real(() => {}, d);";
const timer = program('setTimeout(() => console.log("timer"), 30);');
const afterManyTimers = (count, action) => `const real = setTimeout;
  let fired = 0;
  globalThis.setTimeout = (f, d, ...rest) => real(() => { if (++fired === ${count}) ${action}; f(...rest); }, d);`;

test("a crash, a hang or a loss that needs a whole batch counts", () => {
  const options = [
    "--programs",
    32,
    "--timeout",
    1,
    "--without",
    "intervals,bursts,relays,language,busy-waits",
  ];
  for (const [action, symptom] of [
    ['process.kill(process.pid, "SIGSEGV")', "crash"],
    ["for (;;)", "hang"],
    ["return", "lost"],
  ]) {
    const { status, failures } = onNode(afterManyTimers(35, action), ...options);
    assert.deepEqual([status, failures[0]?.symptom], [1, symptom]);
    assert.ok(failures[0].after_programs > 0);
    assert.match(failures[0].replay, /--seed 1 --programs \d+/);
  }
});

test("a crash in company is traced to its program, even once the time is up", () => {
  const crashes = `const real = Promise.race;
    Promise.race = function (inputs) {
      if (inputs instanceof Set) process.kill(process.pid, "SIGKILL");
      return real.call(this, inputs);
    };`;
  const [failure] = onNode(crashes, "--time", 0.1, "--jobs", 1).failures;
  assert.deepEqual([failure.symptom, failure.after_programs], ["crash", undefined]);
  assert.match(failure.program, /race\(new Set/);
});

test("a crash as a batch's process ends counts", () => {
  const engine = wrapper(
    'node "$1"; if grep -q \'"mode":"overlapped"\' "$1"; then kill -SEGV $$; fi',
  );
  assert.equal(conform("--engine", engine, "--programs", 3).failures[0].symptom, "crash");
});

test("a runtime that has timers gets them judged", () => {
  const withoutTicks = preload(LOSES_TIMERS + 'module.exports = { without: ["ticks"] };');
  const report = conform("--engine", "node --no-warnings {}", ...withoutTicks, timer);
  assert.deepEqual([report.status, report.profile], [1, "node"]);

  const shell = write(
    "shell.cjs",
    `const source = require("fs").readFileSync(process.argv[2], "utf8");
    require("vm").runInNewContext(source, { console, setTimeout() {} });`,
  );
  const inShell = conform("--engine", `node "${shell}" {}`, timer);
  assert.deepEqual([inShell.status, inShell.profile], [1, "core"]);
});

test("a preload that replaces and exports nothing is no pass", () => {
  const report = onNode("globalThis.Promise ??= class {};", "--programs", 4);
  assert.deepEqual([report.status, report.replaced], [3, []]);
  assert.match(report.no_pass[0], /replaced no scheduling API/);
});

test("a transpiler sees the programs of a batch", () => {
  // It makes each await of a batch cost a job more, and leaves strings alone as a parser would.
  const transpiler = write(
    "transpiler.cjs",
    String.raw`const source = require("fs").readFileSync(process.argv[2], "utf8");
    const isBatch = source.includes('"mode":"overlapped"');
    const lower = (text) => text.replace(/"(?:[^"\\\n]|\\.)*"|await /g, (token) => token === "await " ? "await await " : token);
    new Function("require", "__filename", isBatch ? lower(source) : source)(require, __filename);`,
  );
  const report = conform(
    "--engine",
    `node "${transpiler}" {}`,
    "--profile",
    "ecmascript",
    "--without",
    "async-generators",
    "--programs",
    60,
  );
  assert.equal(report.status, 1);
});

test("no program and no callback are no pass", () => {
  const empty = conform("--engine", "node", "--programs", 2, "--shard", "3/4");
  assert.deepEqual([empty.status, empty.no_pass], [3, ["no program ran"]]);
  const plain = conform("--engine", "node", program("console.log(1);"));
  assert.equal(plain.status, 3);
  assert.match(plain.no_pass[0], /no callback/);
});

test("a file that could not be run is no pass", () => {
  for (const [source, status] of [
    ["let let;", 2],
    ['"ab".search(1);', 2],
    ["setInterval(() => {});", 3],
    ["requestAnimationFrame(() => {});", 3],
    ["// @profile browser\n// @rule timer-pair\nsetTimeout(() => {});", 3],
  ])
    assert.equal(
      loopcheck(["conform", "--engine", "node", timer, program(source)]).status,
      status,
      source,
    );
});

test("an interval that is a little early each time is caught, and so is a refresh that does nothing", () => {
  const hasty = `globalThis.setInterval = (f, d) => {
    const start = performance.now(), handle = { stopped: false };
    let rounds = 1;
    const poll = () => {
      if (performance.now() - start >= rounds * (d - 1.9)) { rounds++; f(); }
      if (!handle.stopped) setImmediate(poll);
    };
    setImmediate(poll);
    return handle;
  };
  globalThis.clearInterval = (handle) => { handle.stopped = true; };`;
  const interval = program(
    "let n = 0; const id = setInterval(() => { if (++n === 8) clearInterval(id); }, 10);",
  );
  assert.deepEqual(rulesOf(onNode(hasty, interval)), ["timer-not-early"]);

  const idle =
    "Object.getPrototypeOf(setTimeout(() => {})).refresh = function () { return this; };";
  const refreshed = program(`const id = setTimeout(() => console.log("timer"), 64);
    const end = Date.now() + 32; while (Date.now() < end); id.refresh();`);
  assert.deepEqual(rulesOf(onNode(idle, refreshed)), ["refresh"]);
});

test("an unexpected exit code is blamed on Node's documentation", () => {
  const report = conform("--engine", wrapper('node "$1"; exit 5'), timer);
  assert.deepEqual([rulesOf(report), report.failures[0].level], [["exit-code"], "documented"]);
});

test("a report and its reproducer say what was judged, and how to run it again", () => {
  const options = [
    "conform",
    "--engine",
    "node",
    ...preload(LOSES_TIMERS),
    "--without",
    "ports",
    timer,
  ];
  const { stdout } = loopcheck([...options, "--junit", "scope.xml"]);
  const saved = read(/^Saved: +(.*)$/m.exec(stdout)[1]);
  for (const text of [stdout, saved, read("scope.xml")]) {
    assert.ok(text.includes(`Engine:   node (${process.version})\n`));
    assert.match(text, /Profile: +node\n.*Preload: .*, which replaced setTimeout\n/);
    assert.match(
      text,
      /Left out: ports \(left out by --without\)\n[^]*Only with --strict: .*close-phase/,
    );
  }
  const replay = /^\/\/ Replay: +loopcheck (.*)$/m.exec(saved)[1];
  assert.deepEqual(rulesOf(json(replay.split(" "))), ["exactly-once"]);
  assert.equal(read(replay.split(" ").at(-1)), saved);
});

test("findings of one rule have names of their own in JUnit", () => {
  const losesBoth = LOSES_TIMERS + "globalThis.queueMicrotask = () => {};";
  const job = program('queueMicrotask(() => console.log("job"));');
  assert.deepEqual(rulesOf(onNode(losesBoth, timer, job, "--junit", "two.xml")), [
    "exactly-once",
    "exactly-once",
  ]);
  assert.equal(new Set(read("two.xml").match(/<testcase .*?>/g)).size, 2);
});

test("an engine that hangs or floods is stopped", () => {
  const limits = ["--programs", 100000, "--timeout", 1];
  const hangs = conform("--engine", wrapper('node "$1"; exec sleep 1000'), ...limits);
  assert.deepEqual([hangs.status, hangs.failures[0].symptom], [1, "hang"]);
  assert.match(hangs.no_pass[0], /stopped early/);
  assert.equal(loopcheck(["conform", "--engine", wrapper("exec sleep 1000"), ...limits]).status, 3);

  const floods = conform("--engine", wrapper('node "$1"; exec yes'), "--programs", 100000);
  assert.equal(floods.status, 3);
  assert.match(floods.undecided[0].explanation, /printed too much/);
});

test("an engine gets a home of its own, with update checks off", () => {
  const home = fs.mkdtempSync(path.join(scratch, "home"));
  const engine = wrapper(`touch "$HOME/a" "$XDG_CACHE_HOME/b" "$DENO_DIR/c"
    [ "$DENO_NO_UPDATE_CHECK$DO_NOT_TRACK" = 11 ] && exec node "$1"`);
  const env = { PATH: process.env.PATH, HOME: home, XDG_CACHE_HOME: home, DENO_DIR: home };
  const { status } = spawnSync(binary, ["conform", "--engine", engine, timer], {
    cwd: scratch,
    env,
  });
  assert.deepEqual([status, fs.readdirSync(home)], [0, []]);
});
