const assert = require("node:assert/strict");
const { test } = require("node:test");
const { loopcheck, write, scratch } = require("./support");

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
    write("bad.js", '\ufeffconsole.log(1);\r\n"你好", "ab".search(1);'),
  ]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(
    stderr,
    /bad\.js:2:12: error: .*search` .*not supported.*\n {4}2 \| "你好", "ab"\.search\(1\);\n {6}\| {14}\^\n/,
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
  assert.match(run(source).stderr, /^<stdin>: note: ran as browser.* --profile node would differ/);
  assert.equal(run("console.log(1)").stderr, "");
  const inBrowser = run(source, "--profile", "browser");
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
    ["let a = [];\nfor (let i = 0; i < 9999; i++) a = [a];\n`${a}`;", /call depth limit of 400/],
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
