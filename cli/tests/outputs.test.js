// No result is lost, and no output destroys anything.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { loopcheck, json, write, read } = require("./support");

const CASE = '// @profile node\n// @rule drain\nconsole.log("a");\n// @expect a\n';

test("no output overwrites an input or a case", () => {
  const files = {
    "a.js": CASE,
    "b.js": CASE,
    "a.log": "a\n",
    "known.json": "{}",
    "made/000000.js": CASE,
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  for (const line of [
    "explain a.js --log a.log --html a.log",
    "explain a.js --html ./a.js",
    "explain a.js --html b.js",
    "corpus a.js --junit a.js",
    "corpus --junit a.js b.js",
    "verify --programs 1 --junit a.js",
    "conform --engine node --baseline known.json --junit known.json",
    "gen --out made",
  ]) {
    const { status, stderr } = loopcheck(line.split(" "));
    assert.equal(status, 2, line);
    assert.match(stderr, /would overwrite/, line);
  }
  for (const [name, text] of Object.entries(files)) assert.equal(read(name), text);
  for (const line of [
    "corpus a.js --junit report",
    "explain a.js --html a.html",
    "gen --out fresh",
  ])
    assert.deepEqual(
      [1, 2].map(() => loopcheck(line.split(" ")).status),
      [0, 0],
      line,
    );
});

test("a saved case that was edited is kept", () => {
  const save = () => json(["verify", "--seed", 1, "--inject", "tasks-swap"]).failures[0].file;
  const first = save();
  assert.equal(save(), first);
  write(first, CASE);
  assert.notEqual(save(), first);
  assert.equal(read(first), CASE);
});

test("a report that cannot be written is still printed", () => {
  const nowhere = write("file", "") + "/report.xml";
  const failing = loopcheck(["verify", "--inject", "tasks-swap", "--junit", nowhere]);
  assert.equal(failing.status, 1);
  assert.match(failing.stdout, /^FAIL source-fifo/);
  assert.match(failing.stderr, /report\.xml: error: cannot write/);
  for (const [command, printed] of [
    [["verify", "--programs", 9, "--junit"], /^PASS/m],
    [["corpus", write("a.js", CASE), "--junit"], /^1 passed/],
    [["explain", "a.js", "--html"], /script/],
  ]) {
    const { status, stdout } = loopcheck([...command, nowhere]);
    assert.equal(status, 2);
    assert.match(stdout, printed);
  }
});

test("output that is lost is never exit code 0", () => {
  const stdio = ["ignore", fs.openSync("/dev/full", "w"), "pipe"];
  for (const line of ["run a.js", "explain a.js", "verify --programs 9", "rules", "--version"])
    assert.equal(loopcheck(line.split(" "), { stdio }).status, 2, line);
});

test("a misspelt directive is refused, and another tool's comment is left alone", () => {
  const statusWith = (comment) =>
    loopcheck(["corpus", write("c.js", `// ${comment}\n${CASE}`)]).status;
  for (const slip of [
    "@exti 1",
    "@profle node",
    "@Expect a",
    "@expected a",
    "@rules drain",
    "@exit: 1",
    "@format 2",
  ])
    assert.equal(statusWith(slip), 2, slip);
  for (const other of [
    "@format",
    "@ts-check",
    "@param x",
    "@export",
    "@file a.js",
    "@flow",
    "@formatter:off",
  ])
    assert.equal(statusWith(other), 0, other);
});
