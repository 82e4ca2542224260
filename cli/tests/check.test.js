const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { test } = require("node:test");
const { loopcheck, json, write } = require("./support");

const check = (source, input, ...options) =>
  loopcheck(["check", write("checked.js", source), "-", "--profile", "node", ...options], {
    input,
  });
const statusOf = (...all) => check(...all).status;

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

test("a promise of fs may settle inside the drain that a throw has put off", () => {
  const source = (start) => `const fs = require("fs");
    process.on("uncaughtException", () =>
      Promise.resolve().then().then(() => console.log("a")).then(() => console.log("b")));
    fs.readFile(__filename, () => { throw "e"; });
    ${start};`;
  // As Node 26.10 prints it now and then.
  const log = "a\nread\nb\n";
  const promised = source('fs.promises.readFile(__filename).then(() => console.log("read"))');
  assert.deepEqual([statusOf(promised, log), statusOf(promised, log, "--strict")], [0, 0]);
  assert.equal(statusOf(source('fs.readFile(__filename, () => console.log("read"))'), log), 1);
});

test("check ignores trailing space in a log, unless the program prints some", () => {
  assert.equal(statusOf('console.log("a");', "a  \n\n \n"), 0);
  assert.equal(statusOf('console.log("a"); console.log();', "a\n\n\n"), 1);
  assert.equal(statusOf('console.log("a ");', "a\n"), 1);
});

test("check does not guess the profile, and a spent budget is not a pass", () => {
  const plain = write("plain.js", "console.log(1);");
  assert.equal(loopcheck(["check", plain, write("plain.log", "1\n")]).status, 2);
  assert.equal(loopcheck(["check", plain, "-", "--profile", "node"], { input: "1\n" }).status, 0);
  const endless = json([
    "orders",
    write("endless.js", "setInterval(() => {});"),
    "--max-tasks",
    100,
  ]);
  assert.deepEqual([endless.status, endless.complete], [3, false]);
});

test("what Node really prints passes, in colour and with its stderr", () => {
  const source = `console.log("start", 1, true);
    console.log("");
    console.error("a warning", 2);
    setTimeout(() => console.log("two\\nlines", { a: [1, "é"] }), 2 ** 31);
    setTimeout(() => { console.log(new Error("logged")); throw new Error("fatal"); }, 30);`;
  const env = { PATH: process.env.PATH, FORCE_COLOR: "1" };
  const { stdout } = spawnSync("sh", ["-c", 'node "$0" 2>&1', write("real.js", source)], {
    env,
    encoding: "utf8",
  });
  assert.ok(stdout.includes("\x1b[33m") && stdout.includes("TimeoutOverflowWarning"));
  assert.equal(statusOf(source, stdout), 0);
  assert.equal(statusOf(source, "\n" + stdout), 0);
  const lost = check(source, stdout.replace(/^start.*\n/, ""));
  assert.equal(lost.status, 1);
});

test("another engine's words for an error or an object break no rule", () => {
  const source = `try { null.x; } catch (error) { console.log("caught: " + error.message); }
    queueMicrotask(() => console.log({ a: [1, "b"] }));
    queueMicrotask(() => console.log([1, 2]));
    setTimeout(() => console.log("end"));`;
  const caught = "caught: null is not an object (evaluating 'null.x')\n";
  for (const [rest, status] of [
    ['{\n  a: [ 1, "b" ],\n}\n[ 1, 2 ]\nend', 0],
    ["[object Object]\n1,2\nend", 3],
    ["{ a: [ 1, 'b' ] }\n[ 1, 2 ]\nend\nDone in 0.1s", 3],
    ["{ a: [ 1, 'b' ] }\n[ 2, 1 ]\nend", 1],
    ["[ 1, 2 ]\n{ a: [ 1, 'b' ] }\nend", 1],
    ["[object Object]\nend\n1,2", 1],
    ["{ a: [ 1, 'b' ] }\n[ 1, 2 ]\nend\nend", 1],
  ])
    assert.equal(statusOf(source, caught + rest), status, rest);
});

test("a difference from Node passes with a note, and fails with --strict", () => {
  const source =
    'setTimeout(() => { setTimeout(() => console.log("t")); setImmediate(() => console.log("i")); });';
  assert.match(
    check(source, "t\ni").stdout,
    /^PASS.*\nDiffers from Node .*: timer-then-immediate\n$/,
  );
  assert.match(check(source, "t\ni", "--strict").stdout, /Rule: timer-then-immediate \(observed\)/);
});

test("a program without choices is judged whole, however long it is", () => {
  for (const source of [
    "let n = 0; (function f() { if (++n < 30000) setTimeout(f); else console.log(n); })();",
    "let n = 0; for (let i = 0; i < 30000; i++) setTimeout(() => ++n === 30000 && console.log(n), i >> 1);",
  ]) {
    for (const options of [
      ["--profile", "node"],
      ["--profile", "node", "--strict"],
      ["--profile", "core"],
    ]) {
      const file = write("long.js", source);
      const listed = json(["orders", file, ...options]);
      assert.deepEqual([listed.complete, listed.orders], [true, [["30000"]]]);
      assert.equal(loopcheck(["check", file, "-", ...options], { input: "29999" }).status, 1);
    }
  }
});

test("orders stops at its budget, and then prints only a sample", () => {
  const many = write(
    "many.js",
    `onmessage = (event) => console.log("message", event.data);
    for (let i = 0; i < 100; i++) { setTimeout(() => console.log("timer", i), i % 3); postMessage(i, "*"); }`,
  );
  const { status, stdout } = loopcheck(["orders", many, "--timeout", 1]);
  assert.equal(status, 3);
  assert.ok(stdout.split("\n").length < 2500);
  assert.match(stdout, /there may be more/);
});
