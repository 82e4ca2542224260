const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const http = require("node:http");
const path = require("node:path");
const { test } = require("node:test");
const { root, binary, scratch, json, write, summary, clean } = require("./support");

const onChromium = (...options) =>
  json(["conform", "--seed", 1, "--engine", "chromium", ...options]);

test("Chromium raises no alarm, on generated programs or on the corpus", () => {
  const report = onChromium("--programs", 60);
  assert.deepEqual(summary(report), clean);
  assert.ok(report.waivers.includes("cross-port") && "clicks" in report.left_out);
  const formats = write(
    "formats.js",
    'console.log("%s is %d", "x", 4.5, -0, null, { a: [1, "b"] }); requestAnimationFrame(() => {});',
  );
  const folders = ["browser", "puzzles"].map((name) => path.join(root, "corpus", name));
  assert.deepEqual(summary(onChromium("--jobs", 1, formats, ...folders)), clean);
});

test("a browser with no nesting clamp, or with one from the first timer, is caught", () => {
  const unclamped = `const real = setTimeout;
    window.setTimeout = (f, ms) => { if (ms > 0) return real(f, ms); const { port1, port2 } = new Channel(); port1.onmessage = () => f(); post.call(port2, 0); real(() => {}); };
    const Channel = MessageChannel, post = MessagePort.prototype.postMessage;`;
  const nested = "const nest = (n) => n < 12 && setTimeout(() => nest(n + 1), 0); nest(0);";
  const clamped =
    "const real = setTimeout; window.setTimeout = (f, ms) => real(f, Math.max(ms, 4));";
  const flat =
    'let n = 0; onmessage = () => n < 24 && setTimeout(() => postMessage(0, "*"), n++ % 2 * 5); postMessage(0, "*");';
  for (const [fault, source] of [
    [unclamped, nested],
    [clamped, flat],
  ]) {
    const { failures } = onChromium(
      "--preload",
      write("clamp.cjs", fault),
      write("clamp.js", source),
    );
    assert.deepEqual(
      failures.map(({ rule }) => rule),
      ["nesting-clamp"],
    );
  }
});

test("a program's fetch reaches no server, and its failure breaks no rule", async () => {
  let requests = 0;
  const server = http.createServer((request, response) => response.end(String(++requests)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const fetches = write("fetches.js", `fetch("${url}").then(() => console.log("fetched"));`);
  const child = spawn(binary, ["conform", "--engine", "chromium", "--jobs", "1", fetches], {
    cwd: scratch,
    stdio: "ignore",
  });
  const [status] = await once(child, "exit");
  server.close();
  assert.deepEqual([status, requests], [3, 0]);
});
