const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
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

test("Ctrl-C still gives the summary, as inconclusive", async () => {
  const child = spawn(binary, ["verify", "--time", "600"]);
  const catchesInterrupt = () =>
    parseInt(/SigCgt:\s*\w*(\w)\n/.exec(read(`/proc/${child.pid}/status`))[1], 16) & 2;
  while (!catchesInterrupt()) await sleep(10);
  child.kill("SIGINT");
  const [[summary], [status]] = await Promise.all([
    once(child.stdout, "data"),
    once(child, "exit"),
  ]);
  assert.match(String(summary), /^INCONCLUSIVE \(interrupted\): [\d,]+ programs, .* seed \d+/);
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
    "conform",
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
