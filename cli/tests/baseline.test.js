const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { loopcheck, json, write, read } = require("./support");
const { preload, wrapper, program, rulesOf } = require("./on_node");

// Bun has the first of these. The others break the same rule, or use the same API.
const FINALLY_EARLY = `Promise.prototype.finally = function (f) {
  const pass = (outcome) => (value) => {
    const result = f();
    return typeof result?.then === "function" ? Promise.resolve(result).then(() => outcome(value)) : outcome(value);
  };
  return this.then(pass((value) => value), pass((reason) => { throw reason; }));
};`;
const FINALLY_LOST = "Promise.prototype.finally = function () { return this.then(); };";
const FINALLY_LATE = `const real = Promise.prototype.finally;
  Promise.prototype.finally = function (f) { return real.call(this, f).then(); };`;
const ALL_LATE = `const real = Promise.all;
  Promise.all = function (inputs) { return real.call(this, inputs).then(); };`;

// Without timers the runs are quick, and the same every time.
const without = ["--without", "timeouts,intervals,io,ports,timers-promises,busy-waits"];
const onNode = (text, ...options) =>
  json(["conform", "--engine", "node", ...preload(text), ...options]);
const recorded = onNode(FINALLY_EARLY, "--programs", 160, "--seed", 1, ...without);
const save = (name, report) => ["--baseline", write(name, JSON.stringify(report))];
const known = save("known.json", recorded);

test("a baseline runs its own programs again, and accepts the same departures", () => {
  assert.ok(recorded.status === 1 && recorded.records.length > 1);
  const again = onNode(FINALLY_EARLY, ...known);
  assert.deepEqual([again.status, again.seed, again.programs, again.gone], [0, 1, 160, []]);
  assert.deepEqual(again.records, recorded.records);
  // A report of that run is a baseline in turn.
  assert.equal(onNode(FINALLY_EARLY, ...save("second.json", again)).status, 0);
});

test("on other programs, it accepts the same fault", () => {
  const other = onNode(FINALLY_EARLY, ...known, "--seed", 2, "--programs", 96);
  assert.deepEqual(rulesOf(other), []);
  assert.ok(other.status === 0 && other.accepted.some((finding) => finding.count > 0));
});

test("another fault is new, although it has the same rule or API", () => {
  for (const fault of [FINALLY_LOST, FINALLY_LATE, FINALLY_EARLY + ALL_LATE])
    assert.equal(onNode(fault, ...known).status, 1, fault);
  assert.equal(onNode(FINALLY_LOST, ...known, "--seed", 2, "--programs", 64).status, 1);
});

test("a run says what is gone, and one command brings the baseline up to date", () => {
  const stale = save("stale.json", recorded);
  const { status, stdout } = loopcheck(["conform", "--engine", "node", ...stale]);
  assert.equal(status, 0);
  assert.match(stdout, /^Gone: +finally-cost /m);
  assert.match(stdout, new RegExp(`^Passed: +${recorded.records.length} of the baseline's`, "m"));
  const command = /^Update: +loopcheck (.*)$/m.exec(stdout)[1];
  assert.equal(loopcheck(command.split(" ")).status, 0);
  const updated = JSON.parse(read("stale.json"));
  assert.deepEqual([updated.programs, updated.records, updated.accepted], [160, [], []]);
  assert.equal(onNode(FINALLY_EARLY, ...stale).status, 1);
});

test("an engine that has lost a feature does not pass", () => {
  const report = onNode("delete Promise.prototype.finally;", ...known, "--programs", 8);
  assert.equal(report.status, 3);
  assert.match(report.no_pass[0], /lacks features .* finally/);
});

test("a format 1 baseline accepts its own finding, and nothing else", () => {
  const old = ["--baseline", path.join(__dirname, "fixtures/format-1.baseline.json")];
  const losing = (condition) =>
    `const real = setTimeout; globalThis.setTimeout = (f, d) => real(${condition} ? () => {} : f, d);`;
  const both = program(`setTimeout(() => console.log("plain"), 2);
    setTimeout(() => queueMicrotask(() => console.log("string")), "3");`);
  const narrow = onNode(losing('typeof d === "string"'), ...old, both);
  assert.deepEqual([narrow.status, narrow.accepted[0].count], [0, 1]);
  assert.equal(onNode(losing("true"), ...old, both).status, 1);
  assert.equal(
    onNode(losing("true"), ...old, "--programs", 8, "--seed", 1, "--without", "intervals").status,
    1,
  );
});

test("a baseline of another engine or profile is refused", () => {
  const asBun = write("as-bun.cjs", 'globalThis.Bun = { version: "1.0.0" };');
  for (const [options, message] of [
    [["--engine", wrapper(`exec node -r "${asBun}" "$1"`)], /is for node, and the engine is bun/],
    [["--engine", "node", "--profile", "ecmascript"], /is for the node profile/],
  ]) {
    const { status, stderr } = loopcheck(["conform", ...options, ...known]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
