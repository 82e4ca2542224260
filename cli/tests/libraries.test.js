// Fake clocks, waivers, preloads of each kind, DOM emulators, transpilers and shells.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { confirm } = require("../../ci/confirm");
const { root, scratch, loopcheck, write, read, summary, clean } = require("./support");
const { preload, program, conform, onNode, rulesOf } = require("./on_node");

fs.symlinkSync(path.join(root, "node_modules"), path.join(scratch, "node_modules"));
const example = (name) => ["--preload", write(name, read(root, "examples/preloads", name))];

/** A correct fake clock, but for `isDue` and `exported`. */
const clock = (exported, isDue = "first.due <= end") => `let now = 0, started = 0, waiting = [];
  globalThis.setTimeout = (callback, delay, ...values) => {
    const timer = { due: now + (delay >= 1 && delay < 2 ** 31 ? Math.trunc(delay) : 1), order: started++, callback, values };
    return waiting.push(timer), timer;
  };
  globalThis.clearTimeout = (timer) => void (waiting = waiting.filter((other) => other !== timer));
  function advanceBy(ms) {
    const end = now + ms;
    for (let first; (first = waiting.sort((a, b) => a.due - b.due || a.order - b.order)[0]) && ${isDue}; ) {
      now = waiting.shift().due;
      first.callback(...first.values);
    }
    now = Math.max(now, end);
  }
  module.exports = { clock: { now: () => now, advanceBy, ${exported} }, without: ["intervals"] };`;
const jobBetweenTimers =
  'setTimeout(() => queueMicrotask(() => console.log("job")), 1); setTimeout(() => console.log("timer"), 1);';

test("a synchronous clock is spared microtasks between timers, and nothing else", () => {
  assert.deepEqual(summary(onNode(clock("synchronous: true"), "--programs", 120)), clean);
  assert.deepEqual(rulesOf(onNode(clock(""), program(jobBetweenTimers))), ["drain"]);
  const slowJobs = "globalThis.queueMicrotask = setImmediate;" + clock("synchronous: true");
  const jobBeforeImmediate =
    'setImmediate(() => console.log("task")); queueMicrotask(() => console.log("job"));';
  assert.deepEqual(rulesOf(onNode(slowJobs, program(jobBeforeImmediate))), ["drain"]);
});

test("a partial advance runs the timers up to its end, and no others", () => {
  for (const [isDue, rule] of [
    ["first.due < end", "timer-not-late"],
    ["first.due <= end + 1", "timer-not-early"],
  ]) {
    const timers = program("setTimeout(() => {}, 3); setTimeout(() => {}, 4);");
    assert.deepEqual(rulesOf(onNode(clock("synchronous: true", isDue), timers)), [rule]);
  }
});

test("what a preload cannot mean is a usage error", () => {
  for (const [text, message] of [
    ["module.exports = { clock: { now: () => 0, advance() {} } };", /clock is not installed/],
    [clock("advanceBy() {}"), /clock is not installed/],
    [clock("advanceBy: undefined"), /needs now\(\), and advance/],
    ['module.exports = { waive: ["drian"] };', /"drian", which is not a rule/],
    ['module.exports = Promise.reject(new Error("no luck"));', /no luck/],
  ]) {
    const { status, stderr } = loopcheck(["conform", ...preload(text)]);
    assert.equal(status, 2, text);
    assert.match(stderr, message);
  }
  assert.equal(loopcheck(["conform", "--waive", "drian"]).status, 2);
  assert.match(
    loopcheck(["conform", "--transform", "false {}"]).stderr,
    /transform ended with exit code 1/,
  );
});

/** Promises/A+, on immediates. With `inReverse` it breaks the one order that it promises. */
const library = (inReverse) => `globalThis.Promise = class Own {
    #outcome; #reactions = [];
    constructor(start) { this.#follow(start); }
    #follow(start) {
      let isDone = false;
      const once = (act) => (value) => void (isDone || ((isDone = true), act(value)));
      const reject = once((reason) => this.#settle([1, reason]));
      try { start(once((value) => this.#resolve(value)), reject); } catch (error) { reject(error); }
    }
    #resolve(value) {
      try {
        if (value === this) throw new TypeError();
        const then = Object(value) === value && value.then;
        typeof then === "function" ? this.#follow(then.bind(value)) : this.#settle([0, value]);
      } catch (error) { this.#settle([1, error]); }
    }
    #settle(outcome) { this.#outcome = outcome; for (const job of this.#reactions${inReverse ? ".reverse()" : ""}) setImmediate(job); }
    then(...handlers) {
      return new Own((...settle) => {
        const job = () => {
          const [side, value] = this.#outcome;
          if (typeof handlers[side] !== "function") return settle[side](value);
          try { settle[0]((0, handlers[side])(value)); } catch (error) { settle[1](error); }
        };
        this.#outcome ? setImmediate(job) : this.#reactions.push(job);
      });
    }
    catch(handler) { return this.then(undefined, handler); }
    static resolve(value) { return value instanceof Own ? value : new Own((ok) => ok(value)); }
    static reject(reason) { return new Own((ok, no) => no(reason)); }
  };
  ${read(root, "examples/preloads/es6-promise.cjs").replace(/^globalThis.*/m, "")}`;

test("a Promises/A+ library is held to what it promises", () => {
  assert.deepEqual(summary(onNode(library(false), "--programs", 400)), clean);
  const twice = program(
    'const p = Promise.resolve().then(); p.then(() => console.log("a")); p.then(() => console.log("b"));',
  );
  assert.deepEqual(rulesOf(onNode(library(true), twice)), ["reaction-order"]);
});

/** What `check` makes of a log whose lines are separated by spaces. */
const checked = (profile, file, log, ...options) =>
  loopcheck(["check", file, "-", "--profile", profile, ...options], {
    input: log.replaceAll(" ", "\n"),
  }).status;

test("--waive opens its own rule alone, and the report lists it", () => {
  const file = program(
    'setTimeout(() => console.log("a"), 1); setTimeout(() => console.log("b"), 1); queueMicrotask(() => console.log("job"));',
  );
  const status = (...rest) => checked("browser", file, ...rest);
  assert.deepEqual(
    [
      status("job b a"),
      status("job b a", "--waive", "timer-pair"),
      status("b job a", "--waive", "timer-pair"),
      status("b job a", "--waive", "timer-pair,microtasks-before-macrotasks"),
      status("job b", "--waive", "timer-pair"),
    ],
    [1, 0, 1, 0, 1],
  );
  const report = onNode(clock(""), program(jobBetweenTimers), "--waive", "drain");
  assert.deepEqual([report.status, report.waivers.includes("drain")], [0, true]);
});

test("waivers permit what Promises/A+ does: jobs in an immediate, and a rejected circle", () => {
  const statuses = (source, log, rule) =>
    [[], ["--waive", rule]].map((options) => checked("node", program(source), log, ...options));
  // As Node runs it when the job is an immediate, ahead of the first.
  const jobInAnImmediate = `Promise.resolve().then(() => { console.log("job"); setImmediate(() => console.log("second")); });
    setImmediate(() => { console.log("first"); setTimeout(() => console.log("timer"), 1); });`;
  assert.deepEqual(statuses(jobInAnImmediate, "job first timer second", "drain"), [1, 0]);
  const unreferenced = 'setImmediate(() => console.log("ran")).unref(); Promise.resolve().then();';
  assert.deepEqual(statuses(unreferenced, "ran", "drain"), [1, 0]);
  const circle = `let a, b; const p = new Promise((ok) => (a = ok)), q = new Promise((ok) => (b = ok));
    p.catch(() => {}); q.catch(() => console.log("rejected")); a(q); b(p);`;
  assert.deepEqual(statuses(circle, "rejected", "resolve-thenable"), [1, 0]);
});

test("a job from a timer may follow unreferenced work, or the rest of a task", () => {
  const job = 'Promise.resolve().then(() => console.log("job"));';
  for (const [profile, source] of [
    ["node", `setImmediate(() => console.log("task")).unref(); ${job}`],
    [
      "browser",
      `addEventListener("message", () => { ${job} });
      addEventListener("message", () => console.log("task")); postMessage(0);`,
    ],
  ]) {
    const statuses = [
      ["task job"],
      ["task job", "--waive", "drain"],
      ["task", "--waive", "drain"],
    ].map((rest) => checked(profile, program(source), ...rest));
    assert.deepEqual(statuses, [1, 0, 1], profile);
  }
});

test("a library that gives each job a timer gets the time for them", () => {
  const onTimers = "const later = setTimeout;" + library(false).replaceAll("setImmediate", "later");
  const drain = program(`let n = 0;
    const next = () => (++n < 2000 ? void Promise.resolve().then(next) : console.log("drained"));
    next();`);
  assert.deepEqual(summary(onNode(onTimers, drain, "--timeout", 1)), clean);
  const silent = program(
    `Promise.resolve()${".then()".repeat(40)}.then(() => console.log("last"));`,
  );
  assert.deepEqual(summary(conform("--engine", "chromium", ...preload(onTimers), silent)), clean);
});

test("a library may hang on a circle of adoptions, and on nothing else", () => {
  const hangs = (waive) =>
    `const real = setImmediate;
    globalThis.setImmediate = (f, ...rest) => { while (rest[0] === "hang"); return real(f, ...rest); };
    module.exports = { waive: [${waive}] };`;
  const status = (waive, last) => {
    const source = `let a, b; const p = new Promise((ok) => (a = ok)), q = new Promise((ok) => (b = ok));
      setTimeout(() => { a(q); b(${last}); setImmediate(() => {}, "hang"); });`;
    return onNode(hangs(waive), program(source), "--timeout", 1).status;
  };
  const waived = '"resolve-thenable"';
  assert.deepEqual([status(waived, "p"), status(waived, "1"), status("", "p")], [0, 1, 1]);
});

test("a fake clock is advanced for frames, and a preload's nextTick sees only the program", () => {
  const frames = `${clock("")}
    globalThis.requestAnimationFrame = (callback) => fakeTimeout(() => callback(now), 60);
    const fakeTimeout = setTimeout;
    module.exports.clock = { now: () => now, advance: () => advanceBy(10) };`;
  const late = program(
    'requestAnimationFrame(() => console.log("frame")); setTimeout(() => {}, 1);',
  );
  assert.equal(onNode(frames, late, "--profile", "browser").status, 0);

  const counted = `let ticks = 0; const { nextTick } = process;
    process.nextTick = (callback) => nextTick(ticks++ === 0 ? callback : () => {});`;
  assert.equal(onNode(counted, program('process.nextTick(() => console.log("t"));')).status, 0);
});

test("a preload may be a module, wait, and wrap each program", async () => {
  const broken = "globalThis.queueMicrotask = setImmediate;";
  const file = program(
    'setImmediate(() => console.log("task")); queueMicrotask(() => console.log("job"));',
  );
  for (const [name, text] of [
    ["模块 #1.mjs", `await new Promise((done) => setTimeout(done, 5)); ${broken}`],
    [
      "late.cjs",
      `module.exports = new Promise((done) => setTimeout(() => { ${broken} done({}); }, 5));`,
    ],
    ["wrap.mjs", `export default { wrap(run) { ${broken} run(); } };`],
  ]) {
    const report = conform("--preload", write(name, text), file);
    assert.deepEqual(rulesOf(report), ["drain"], name);
    assert.ok(await confirm(report.failures[0], scratch, process.env), name);
  }
  const harmless = write("harmless.mjs", "export const wrap = (run) => run();");
  assert.deepEqual(summary(conform("--preload", harmless, "--programs", 60)), clean);
});

test("a browser takes a module, with what it imports", () => {
  write("page/parts/slow.js", "export const slow = (callback) => setTimeout(callback, 5);");
  const module = write(
    "page/setup.mjs",
    'import { slow } from "./parts/slow.js";\nglobalThis.queueMicrotask = slow;',
  );
  const file = program(
    'setTimeout(() => console.log("timer"), 0); queueMicrotask(() => console.log("job"));',
  );
  assert.deepEqual(rulesOf(conform("--engine", "chromium", "--preload", module, file)), [
    "microtasks-before-macrotasks",
  ]);
});

test("jsdom runs no microtasks between frame callbacks, also without the harness", async () => {
  const frames = program(
    'requestAnimationFrame(() => queueMicrotask(() => console.log("job")));\nrequestAnimationFrame(() => console.log("b"));',
  );
  const report = conform(...example("jsdom.cjs"), frames);
  assert.deepEqual(
    [report.profile, rulesOf(report)],
    ["browser", ["microtasks-before-macrotasks"]],
  );
  assert.ok(await confirm(report.failures[0], scratch, process.env));
  for (const feature of ["events", "mutations", "window-messages"])
    assert.ok(!(feature in report.left_out));
  const without = "frames,mutations,events,window-messages,relays,signals,throws,intervals,bursts";
  assert.deepEqual(
    summary(conform(...example("jsdom.cjs"), "--programs", 16, "--without", without)),
    clean,
  );
});

test("a transpiler's fault is shrunk in the source, and printed as a bug report", () => {
  const transform = ["--transform", "node_modules/.bin/esbuild --target=es2016 {}"];
  const file = program(`queueMicrotask(() => {});
    const g = (async function* () { try { return 0; } finally { console.log("cleanup"); } })();
    g.next(); console.log("script");`);
  const { status, stdout } = loopcheck(["conform", ...transform, file, "--markdown"]);
  assert.equal(status, 1);
  assert.match(
    stdout,
    /^# [^]*esbuild 0\.28\.2[^]*async function\*[^]*## Expected[^]*## Actual[^]*ECMA-262/,
  );
  assert.doesNotMatch(stdout, /queueMicrotask|__async/);
  assert.deepEqual(
    summary(conform(...transform, "--programs", 100, "--without", "async-generators")),
    clean,
  );
});

test("a shell needs only print and setTimeout, and takes a preload, flags and a folder", () => {
  const shell = write(
    "shell.cjs",
    `if (!process.execArgv.includes("--no-warnings") || !process.argv[2].includes("elsewhere")) process.exit(9);
    const scope = { print: console.log, console: undefined, setTimeout: (f, ms, ...rest) => +setTimeout(f, ms + 1, ...rest) };
    require("vm").runInNewContext(require("fs").readFileSync(process.argv[2], "utf8"), scope);`,
  );
  const folder = path.dirname(write("elsewhere/file", ""));
  const options = ["--engine", `node ${shell} {}`, "--flag=--no-warnings", "--temp-dir", folder];
  const setUp = preload(
    "globalThis.queueMicrotask = (job) => void Promise.resolve().then(() => job());",
  );
  const report = conform(...options, ...setUp, "--programs", 20, "--waive", "timer-pair");
  assert.deepEqual(
    [summary(report), report.profile, report.replaced],
    [clean, "core", ["queueMicrotask"]],
  );
  assert.equal(report.left_out.clears, "no clearTimeout");
});
