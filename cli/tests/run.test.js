const assert = require("node:assert/strict");
const { test } = require("node:test");
const { loopcheck, json, write, scratch } = require("./support");

const run = (input, ...options) => loopcheck(["run", "-", ...options], { input });

test("a file's names decide its profile, and its extension how it starts", () => {
  const source =
    'process.nextTick(() => console.log("tick")); queueMicrotask(() => console.log("job"));';
  for (const scheduler of ["reference", "optimized"]) {
    assert.equal(
      loopcheck(["run", write("путь 😀/a.js", source), "--scheduler", scheduler]).stdout,
      "tick\njob\n",
    );
    assert.equal(
      loopcheck(["run", write("a.mjs", source), "--scheduler", scheduler]).stdout,
      "job\ntick\n",
    );
  }
});

test("bad input gives exit code 2, its place, the line, and no output", () => {
  const { status, stdout, stderr } = loopcheck([
    "run",
    write("bad.js", '\ufeffconsole.log(1);\r\n"你好", [2, 1].sort();'),
  ]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(
    stderr,
    /bad\.js:2:14: error: `sort` .* not supported.*\n {4}2 \| "你好", \[2, 1\]\.sort\(\);\n {6}\| {16}\^\n/,
  );
  assert.match(
    run("setImmediate(() => {})", "--profile", "browser").stderr,
    /^<stdin>:1:1: .*--profile node/,
  );
  for (const [file, cause] of [
    [scratch, /folder/],
    ["missing.js", /No such file/],
    [process.execPath, /size limit|binary/],
    ["/dev/zero", /size limit/],
  ]) {
    const result = loopcheck(["run", file]);
    assert.equal(result.status, 2);
    assert.match(result.stderr, cause);
  }
});

test("an uncaught error ends Node with exit code 1, and a page goes on", () => {
  const source = 'setTimeout(() => console.log("later"));\nthrow new Error("boom");';
  const inNode = run(source, "--profile", "node");
  assert.deepEqual([inNode.status, inNode.stdout], [1, ""]);
  assert.match(inNode.stderr, /<stdin>:2:1: Uncaught Error: boom/);
  const inBrowser = run(source);
  assert.deepEqual(
    [inBrowser.status, inBrowser.stdout, inBrowser.stderr],
    [0, "later\n", "Uncaught Error: boom\n"],
  );
});

test("each way of not ending has a message of its own", () => {
  const waiting = "setTimeout(() => {}, 5);\n";
  for (const [source, message] of [
    [
      "const f = () => Promise.resolve().then(f);\nf();",
      /microtask starvation: line 2[^]*Never got to run:\n {2}setTimeout of 5 ms \(line 1\)/,
    ],
    ["(async () => { for (;;) await 0; })();", /microtask starvation: line 2/],
    ["const f = () => process.nextTick(f);\nf();", /nextTick starvation: line 2/],
    ["setInterval(() => {}, 1);", /endless interval: the setInterval at line 2/],
    ["const f = () => setTimeout(f);\nf();", /endless chain of tasks: line 2/],
    ["while (true) {}", /endless loop: the code at line 2[^]*setTimeout of 5 ms/],
    ["const f = () => f();\nf();", /endless recursion/],
    ["const f = () => [0].forEach(f);\nf();", /endless recursion/],
    ['let s = "x";\nfor (;;) s += s;', /keeps growing.*string/],
    ["const a = [];\nfor (;;) a.push([a]);", /keeps growing.*memory limit/],
    ["let a = [];\nfor (let i = 0; i < 9999; i++) a = [a];\n`${a}`;", /nesting limit/],
  ]) {
    const { status, stderr } = run(
      waiting + source,
      "--max-jobs",
      5000,
      "--max-tasks",
      5000,
      "--max-steps",
      3_000_000,
      "--max-memory",
      16,
    );
    assert.equal(status, 3, source);
    assert.match(stderr, message);
  }
});

test("large programs within the limits finish on both schedulers", () => {
  const source = `
    let text = "", fired = 0;
    const seen = {}, queue = [];
    for (let i = 0; i < 100000; i++) {
      setTimeout(() => ++fired === 100000 && console.log(text.length, seen.k99999, queue.length), i % 7919);
      text += "ab";
      seen["k" + i] = i;
      queue.unshift(i);
    }
    while (queue.length > 1) queue.shift();`;
  for (const profile of ["browser", "node"]) {
    for (const scheduler of ["reference", "optimized"])
      assert.equal(
        run(source, "--profile", profile, "--scheduler", scheduler).stdout,
        "200000 99999 1\n",
      );
  }
});

test("orders lists the permitted outputs, and check judges a log", () => {
  const race = write(
    "race.js",
    'setTimeout(() => console.log("timer"));\nsetImmediate(() => console.log("immediate"));\nconsole.log("script");',
  );
  const listed = json(["orders", race]);
  assert.deepEqual([listed.status, listed.complete], [0, true]);
  assert.deepEqual(listed.orders, [
    ["script", "immediate", "timer"],
    ["script", "timer", "immediate"],
  ]);

  assert.equal(
    loopcheck(["check", race, write("good.log", "\ufeffscript\r\ntimer\r\nimmediate")]).status,
    0,
  );
  const bad = loopcheck(["check", race, "-"], { input: "timer\nscript\nimmediate\n" });
  assert.equal(bad.status, 1);
  assert.match(
    bad.stdout,
    /line 1 is `timer`, but what could come there is `script`\nRule: run-to-completion/,
  );
});

test("check ignores trailing space in a log, unless the program prints some", () => {
  const status = (source, input) =>
    loopcheck(["check", write("spaces.js", source), "-", "--profile", "node"], { input }).status;
  assert.equal(status('console.log("a");', "a  \n\n \n"), 0);
  assert.equal(status('console.log("a"); console.log();', "a\n\n\n"), 1);
  assert.equal(status('console.log("a ");', "a\n"), 1);
});

test("check does not guess the profile, and a spent budget is not a pass", () => {
  const plain = write("plain.js", "console.log(1);");
  assert.equal(loopcheck(["check", plain, "-"], { input: "1\n" }).status, 2);
  assert.equal(loopcheck(["check", plain, "-", "--profile", "node"], { input: "1\n" }).status, 0);
  const endless = json([
    "orders",
    write("endless.js", "setInterval(() => {});"),
    "--max-tasks",
    100,
  ]);
  assert.deepEqual([endless.status, endless.complete], [3, false]);
});
