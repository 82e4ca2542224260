// The command, the fuzzer and the replay that a user builds for an adapter.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, binary, scratch, loopcheck, write, read } = require("./support");

const built = (name) => path.join(path.dirname(binary), "..", name);
const run = (name, args, FAULT = "", cwd = scratch) =>
  spawnSync(built(name), args, { cwd, encoding: "utf8", env: { ...process.env, FAULT } });
const command = (line, fault) => run("cli/faulty_command", line.split(" "), fault);
const linesOfCode = (text) => text.split("\n").filter((line) => /^[^/]/.test(line)).length;

test("a failure is saved, and replays, shrinks and explains until it is fixed", () => {
  const found = command("verify --seed 1 --jobs 1 --json --junit report.xml", "ties");
  const [failure] = JSON.parse(found.stdout).failures;
  assert.deepEqual([found.status, failure.rule], [1, "timer-pair"]);
  assert.ok(linesOfCode(failure.program) <= 3, failure.program);
  assert.match(read("report.xml"), /<failure /);
  assert.equal(loopcheck(["corpus", failure.file]).status, 0);

  assert.match(command("corpus loopcheck-failures", "ties").stdout, /unordered_ties[^]*1 failed/);
  assert.equal(command("corpus loopcheck-failures").stdout, "1 passed, 0 failed\n");
  assert.match(command(`explain ${failure.file}`, "ties").stdout, /FAIL timer-pair/);
  assert.equal(command(`explain ${failure.file} --html page.html`).status, 0);
  assert.match(read("page.html"), /setTimeout/);

  write("long.js", "queueMicrotask(() => {});\n" + "setTimeout(() => {}, 5);\n".repeat(6));
  assert.equal(linesOfCode(command("shrink long.js", "ties").stdout), 2);
  assert.match(command("shrink long.js").stderr, /does not fail/);
});

test("a correct loop passes, and the report says what it lacks", () => {
  const { status, stdout } = command("verify --programs 300");
  assert.equal(status, 0, stdout);
  assert.match(stdout, /Missing: +void next_tick[^]*PASS: [\d,]+ programs, 0 discarded/);
  assert.match(command("corpus").stdout, /^\d\d+ passed, 0 failed, \d+ left out/);
});

test("a crash and a hang are findings", () => {
  for (const fault of ["crash", "hang"]) {
    const { status, stdout } = command("verify --seed 1 --timeout 0.3 --json", fault);
    const [{ program, explanation }] = JSON.parse(stdout).failures;
    assert.equal(status, 1);
    assert.match(explanation, fault === "hang" ? /did not end/ : /signal|exit code/);
    assert.ok(linesOfCode(program) <= 4, program);
  }
});

test("a case that cannot be read or run is no pass", () => {
  write("bad/cases/broken.js", "setTimeout(() => {;\n");
  write("bad/cases/wrong.js", 'console.log("a");\n// @expect b\n');
  write("ticks/a.js", "process.nextTick(() => {});\n");
  assert.equal(command("corpus bad").status, 2);
  assert.equal(command("corpus ticks").status, 3);
  assert.match(command("corpus ticks/a.js").stdout, /needs the member `next_tick`/);

  const replay = (folder) =>
    run("examples/replay_tests", ["--gtest_filter=PageCases.*"], "", path.join(scratch, folder));
  assert.match(replay("bad").stdout, /broken.js:2:1: error[^]*@expect[^]*2 FAILED TESTS/);
  assert.match(replay("ticks").stdout, /FAILED +\] PageCases.Folder/);
});

test("an adapter that would check nothing does not compile", () => {
  for (const [members, message] of [
    ["void queue(loopcheck::Callback);", /needs a public post/],
    ["void post(loopcheck::Callback); std::chrono::microseconds now();", /needs advance/],
  ]) {
    const source = `#include <loopcheck/adapter.hpp>
      struct Loop { void run(); ${members} };
      auto subject = loopcheck::kit::kSubject<Loop>;`;
    const flags = ["-std=c++20", "-fsyntax-only", "-I", path.join(root, "properties/kit")];
    const { stderr } = spawnSync("c++", [...flags, write("a.cpp", source)], { encoding: "utf8" });
    assert.match(stderr, message);
  }
});

const skip = !fs.existsSync(built("cli/faulty_fuzzer")) && "libFuzzer needs a build with Clang";
test("the fuzzer's saved finding is the shrunk one", { skip }, () => {
  for (const fault of ["ties", "crash"]) {
    const folder = path.dirname(
      write(`${fault}/seeds/large.js`, read(root, "examples/adapters/cases/slow-to-judge.js")),
    );
    const cwd = path.dirname(folder);
    const { status, stderr } = run(
      "cli/faulty_fuzzer",
      ["-seed=1", "-runs=100000", folder],
      fault,
      cwd,
    );
    assert.notEqual(status, 0);
    assert.match(stderr, /Saved: loopcheck-failures/);
    const finding = read(
      cwd,
      fs.readdirSync(cwd).find((name) => name.startsWith("crash-")),
    );
    assert.ok(linesOfCode(finding) <= 6, finding);
    assert.notEqual(run("cli/faulty_fuzzer", [write("again.js", finding)], fault).status, 0);
    assert.equal(read("again.js"), finding);
  }
  assert.equal(run("cli/faulty_fuzzer", ["-seed=1", "-runs=2000"]).status, 0);
});
