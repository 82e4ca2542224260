const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");
const { test } = require("node:test");
const { loopcheck, write, read, scratch, corpusCases } = require("./support");

const puzzle = write(
  "puzzle.js",
  `setTimeout(function late() { console.log("</script><img src=x onerror=alert(1)><!--"); }, 0);
Promise.resolve().then(function soon() { console.log("promise"); });
queueMicrotask(() => {});
setTimeout(() => {}, 50);
`,
);

/** Opens a page of `explain` in Chromium, calls `steps` there, and returns its result. */
function inBrowser(explainArguments, steps) {
  loopcheck(["explain", ...explainArguments, "--html", "page.html"]);
  const driver = `<script>document.title = encodeURIComponent(JSON.stringify((${steps})({
    press: (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key })),
    click: (id) => document.getElementById(id).click(),
    texts: (selector) => [...document.querySelectorAll(selector)].map((item) => item.textContent),
  })));</script>`;
  const page = write("driven.html", read("page.html") + driver);
  const options = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1366,700",
    `--user-data-dir=${path.join(scratch, "profile")}`,
  ];
  if (process.getuid() === 0) options.push("--no-sandbox");
  const dom = execFileSync("chromium", [...options, "--dump-dom", "file://" + page], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
  });
  return JSON.parse(decodeURIComponent(/<title>(.*)<\/title>/.exec(dom)[1]));
}

test("every corpus case can be explained, in the terminal and as a page", () => {
  for (const file of corpusCases) {
    const expected = Number(/@exit (\d)/.exec(read(file))?.[1] ?? 0);
    const budget = expected === 3 ? ["--max-jobs", 5000] : [];
    const table = loopcheck(["explain", file, ...budget]);
    assert.equal(table.status, expected, file);
    assert.match(table.stdout, /^step .*\n +1 +0\.00 +script/, file);
    assert.equal(
      loopcheck(["explain", file, ...budget, "--html", "case.html"]).status,
      expected,
      file,
    );
  }
});

test("the table names each step's rule, marks free ones, and has no colour in a pipe", () => {
  const { stdout } = loopcheck(["explain", "-"], {
    input:
      "setTimeout(() => {});\nsetImmediate(() => console.log(1));\nprocess.nextTick(() => {});",
  });
  assert.match(stdout, /\n +2 +0\.00 +tick +process\.nextTick, line 3 +drain/);
  assert.match(stdout, /\n +3\* +0\.00 +check +setImmediate, line 2 +immediate-batch +log "1"/);
  assert.match(stdout, /\n +4 +1\.00 +timers /);
  assert.ok(!stdout.includes("\x1b"));
});

test("the page shows the queues of the trace at each step", () => {
  const { callbacks, atLog, fits, images } = inBrowser([puzzle], ({ press, click, texts }) => {
    const state = () =>
      Object.fromEntries(
        ["queue-microtask", "queue-timer", "held", "stack", "console"].map((id) => [
          id,
          texts(`#${id} li`),
        ]),
      );
    const states = [];
    press("ArrowDown");
    for (let callback = 0; callback < 4; callback++) {
      click("next-callback");
      states.push(state());
    }
    press("Home");
    while (texts("#console li").length === 0) press("ArrowRight");
    click("forward");
    click("back");
    const page = document.documentElement;
    return {
      callbacks: states,
      atLog: {
        stack: state().stack,
        line: texts("#source .current"),
        cause: texts("#timeline .cause"),
      },
      fits: page.scrollHeight <= page.clientHeight && page.scrollWidth <= page.clientWidth,
      images: document.images.length,
    };
  });
  const [zero, fifty] = [
    ["setTimeout of 0 ms (line 1)"],
    ["setTimeout of 50 ms (line 4), due at 50 ms"],
  ];
  assert.deepEqual(callbacks, [
    {
      "queue-microtask": ["queueMicrotask (line 3)"],
      "queue-timer": zero,
      held: fifty,
      stack: [],
      console: [],
    },
    { "queue-microtask": [], "queue-timer": zero, held: fifty, stack: [], console: ["promise"] },
    { "queue-microtask": [], "queue-timer": [], held: fifty, stack: [], console: ["promise"] },
    {
      "queue-microtask": [],
      "queue-timer": [],
      held: [],
      stack: [],
      console: ["promise", "</script><img src=x onerror=alert(1)><!--"],
    },
  ]);
  assert.deepEqual(atLog, {
    stack: ["soon"],
    line: [read(puzzle).split("\n")[1]],
    cause: ["script"],
  });
  assert.deepEqual([fits, images], [true, 0]);
});

test("a failure opens where expected and actual part", () => {
  const log = write("actual.log", "</script><img src=x onerror=alert(1)><!--\npromise\n");
  const shown = inBrowser([puzzle, "--profile", "browser", "--log", log], ({ texts }) =>
    texts("#what, #parting-rule, #parting .current td"),
  );
  assert.deepEqual(shown, [
    "log promise",
    "Where they part: microtasks-before-macrotasks",
    "promise",
    "</script><img src=x onerror=alert(1)><!--",
  ]);
  assert.match(
    loopcheck(["explain", puzzle, "--profile", "core", "--inject", "no-checkpoint-after-script"])
      .stdout,
    /> 0\.00 ms {2}run then.* run setTimeout/,
  );
});

test("a starved run is cut, and shows what waits for ever", () => {
  const starved = write(
    "starved.js",
    "setTimeout(() => {});\nconst f = () => queueMicrotask(f);\nf();",
  );
  const [notice] = inBrowser([starved, "--max-jobs", 3000], ({ texts }) =>
    texts("#notice:not([hidden])"),
  );
  assert.match(notice, /starvation[^]*setTimeout of 0 ms \(line 1\)[^]*The run is cut/);
});
