const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { binary, loopcheck, json, write, read, scratch } = require("./support");

test("shards add up whether they count from 0 or from 1", () => {
  const callbacks = (...shard) =>
    json(["verify", "--seed", 3, "--programs", 101, ...shard]).callbacks;
  const [zero, one, two] = ["0/2", "1/2", "2/2"].map((shard) => callbacks("--shard", shard));
  assert.equal(zero + one, callbacks());
  assert.equal(one + two, callbacks());
});

test("a failure is shrunk, saved as a corpus case, and replays", () => {
  const fault = ["--inject", "checkpoint-after-timer-batch"];
  const { status, failures } = json([
    "verify",
    "--seed",
    1,
    ...fault,
    "--out",
    "found",
    "--junit",
    "report.xml",
  ]);
  assert.deepEqual(
    [status, failures.length, failures[0].rule],
    [1, 1, "microtasks-before-macrotasks"],
  );
  assert.match(read("report.xml"), /failures="1"/);
  assert.equal(
    json(failures[0].replay.split(" ").slice(1)).failures[0].program,
    failures[0].program,
  );
  assert.equal(loopcheck(["corpus", "found"]).status, 0);
  assert.equal(loopcheck(["corpus", "found", ...fault]).status, 1);
});

test("gen writes the programs that verify runs", () => {
  const { failures } = json(["verify", "--seed", 2, "--inject", "tasks-swap"]);
  loopcheck(["gen", "--seed", 2, "--count", failures[0].index + 1, "--out", "generated"]);
  const last = path.join(
    "generated",
    fs.readdirSync(path.join(scratch, "generated")).sort().at(-1),
  );
  assert.equal(loopcheck(["shrink", last, "--inject", "tasks-swap"]).stdout, failures[0].program);
});

test("shrink keeps a command failing", () => {
  const crashes = write(
    "crashes.js",
    'if (require("fs").readFileSync(process.argv[2], "utf8").includes("finally")) process.exit(9);',
  );
  const program = write(
    "large.js",
    "console.log(1);\nsetTimeout(() => { Promise.resolve().finally(); });\n",
  );
  const { stdout } = loopcheck([
    "shrink",
    program,
    "--command",
    `"${process.execPath}" "${crashes}" {}`,
    "--out",
    "shrunk",
  ]);
  assert.equal(stdout, "Promise.resolve().finally();\n");
  assert.equal(loopcheck(["corpus", "shrunk"]).status, 0);
});

test("shrink keeps the same failure, and blames no program for a command that always fails", () => {
  const throws = write(
    "throws.js",
    `const limits = { retries: 2 };
    function go(n) { if (n > limits.retries) throw new Error("the bug"); setTimeout(() => go(n + 1), 1); }
    go(0);`,
  );
  const shrink = (command) =>
    loopcheck(["shrink", throws, "--profile", "node", "--command", command]);
  assert.equal(shrink("node {}").stdout, 'throw new Error("the bug");\n');
  const mistyped = shrink("node --no-such-option {}");
  assert.deepEqual([mistyped.status, mistyped.stdout], [2, ""]);
  assert.match(mistyped.stderr, /on an empty program too[^]*bad option/);
});

test("a slow command is not taken for one that hangs", () => {
  const slow = `sh -c "sleep 3.1; ! grep -q 'log(0)' $0" {}`;
  const { stdout } = loopcheck(["shrink", write("slow.js", "console.log(0);"), "--command", slow]);
  assert.equal(stdout, "console.log(0);\n");
});

test("a scheduler that crashes or hangs gives a seed and a shrunk program", () => {
  for (const [fault, explanation] of [
    ["scheduler-crashes", /killed by signal 6/],
    ["scheduler-hangs", /did not end/],
  ]) {
    const options = ["verify", "--seed", 4, "--inject", fault, "--timeout", 0.5, "--out", fault];
    const [alone, together] = [1, 3].map((jobs) => json([...options, "--jobs", jobs]));
    assert.deepEqual([alone.status, alone.seed, alone.failures[0].rule], [1, 4, "exactly-once"]);
    assert.match(alone.failures[0].explanation, explanation);
    assert.ok(alone.failures[0].program.split("\n").length < 10, alone.failures[0].program);
    assert.deepEqual([together.programs, together.failures], [alone.programs, alone.failures]);
    assert.equal(loopcheck(["corpus", fault]).status, 0);
    assert.equal(loopcheck(["corpus", fault, "--inject", fault]).status, 1);
  }
});

test("a signal ends a scheduler or a command that hangs, and leaves nothing behind", async () => {
  const temporary = fs.mkdtempSync(path.join(scratch, "tmp"));
  const childrenOf = (pid) =>
    spawnSync("pgrep", ["-P", pid], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
  for (const [signal, ...command] of [
    ["SIGTERM", "verify", "--inject", "scheduler-hangs", "--programs", "100000"],
    ["SIGINT", "shrink", write("any.js", "1;"), "--command", 'sh -c "sleep 600" {}'],
  ]) {
    const env = { ...process.env, TMPDIR: temporary };
    const child = spawn(binary, [...command, "--timeout", "600"], { cwd: scratch, env });
    while (childrenOf(child.pid).length === 0) await sleep(10);
    await sleep(300);
    const children = childrenOf(child.pid);
    child.kill(signal);
    assert.deepEqual(await once(child, "exit"), [3, null]);
    assert.deepEqual(
      [children.filter((pid) => fs.existsSync(`/proc/${pid}`)), fs.readdirSync(temporary)],
      [[], []],
    );
  }
});

test("no program and no callback are no pass", () => {
  const features = /\{(.*)\}/.exec(loopcheck(["verify", "--without", "?"]).stderr)[1];
  for (const [options, why] of [
    [["--programs", 2, "--shard", "3/4"], "no program ran"],
    [["--programs", 99, "--without", features], "no callback ran"],
  ]) {
    const { status, stdout } = loopcheck(["verify", ...options]);
    assert.equal(status, 3);
    assert.ok(stdout.includes(`INCONCLUSIVE (${why})`), stdout);
  }
});

test("Ctrl-C still gives the summary, as inconclusive", async () => {
  const child = spawn(binary, ["verify", "--time", "600"]);
  const catchesInterrupt = () =>
    parseInt(/SigCgt:\s*\w*(\w)\n/.exec(read(`/proc/${child.pid}/status`))[1], 16) & 2;
  while (!catchesInterrupt()) await sleep(10);
  child.kill("SIGINT");
  const [output, [status]] = await Promise.all([child.stdout.toArray(), once(child, "exit")]);
  assert.match(output.join(""), /^INCONCLUSIVE \(interrupted\): [\d,]+ programs, .* seed \d+/m);
  assert.equal(status, 3);
});

test("corpus reports a wrong expectation as text, and a bad case hides no other", () => {
  write(
    "cases/wrong.js",
    '// @profile node\n// @rule drain\nconsole.log("</failure>\\x1b");\n// @expect other\n',
  );
  const wrong = json(["corpus", "cases", "--junit", "corpus.xml"]);
  assert.deepEqual([wrong.status, wrong.failures[0].rule], [1, "drain"]);
  assert.match(read("corpus.xml"), /&#60;\/failure&#62;\\u001b/);
  write("cases/bare.js", "console.log(1);");
  const both = json(["corpus", "cases"]);
  assert.deepEqual([both.status, both.failures.length], [2, 2]);
});

test("bad usage gives exit code 2", () => {
  for (const line of [
    "",
    "nonsense",
    "verify --programs -1",
    "verify --programs 5 --time 1",
    "verify --time nan",
    "verify --shard 3/2",
    "verify --jobs 0",
    "verify --profile deno",
    "verify --inject nothing",
    "verify --without nothing",
    "gen --count 2",
    "conform --engine",
  ]) {
    assert.equal(loopcheck(line.split(" ").filter(Boolean)).status, 2, line);
  }
});

test("every command's help has an example", () => {
  assert.match(loopcheck(["--version"]).stdout, /^loopcheck \d+\.\d+\.\d+\n$/);
  const commands = [
    ...loopcheck(["--help"])
      .stdout.split("Subcommands:")[1]
      .matchAll(/^ {2}(\w+)/gm),
  ].map((match) => match[1]);
  assert.ok(commands.includes("verify"));
  for (const command of commands)
    assert.match(
      loopcheck([command, "--help"]).stdout,
      new RegExp(`Example:\\n {2}loopcheck ${command} `),
    );
});
