// The page of `explain`, in Chromium. SCREENSHOTS names a folder to put pictures of it in.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");
const { test, before, after } = require("node:test");
const { chromium } = require("playwright-core");
const { loopcheck, json, write, scratch, filesIn } = require("./support");

let browser;
let page;
before(async () => {
  browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  page = await browser.newPage({ viewport: { width: 1366, height: 700 } });
  page.on("pageerror", (error) => assert.fail(error));
});
after(() => browser.close());

let pages = 0;
async function open(...options) {
  const file = path.join(scratch, `page-${++pages}.html`);
  const { status, stderr } = loopcheck(["explain", ...options, "--html", file]);
  assert.notEqual(status, 2, stderr);
  await page.goto("file://" + file);
}
const openSource = (source, ...options) => open(write("program.js", source), ...options);
const texts = (selector) => page.locator(selector).allTextContents();
const picture = (name) =>
  process.env.SCREENSHOTS &&
  page.screenshot({ path: path.join(process.env.SCREENSHOTS, name + ".png") });

/** What the page shows at each step. */
const everyStep = () =>
  page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const textsOf = (selector) => all(selector).map((item) => item.textContent);
    const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
    const { events, first, works, source } = JSON.parse(textsOf("#data")[0]);
    press("Home");
    const steps = events.slice(first).map(() => {
      const step = {
        what: textsOf("#what")[0],
        cause: textsOf("#cause")[0],
        line: all("#source li").findIndex((line) => line.matches(".current")) + 1,
        pending: all("[data-work]").map((item) => ({
          work: Number(item.dataset.work),
          panel: item.closest("ul").id,
          text: item.textContent,
          from: item.title,
        })),
        ...Object.fromEntries(
          ["stack", "variables", "console"].map((id) => [id, textsOf(`#${id} > li`)]),
        ),
        promises: textsOf("#promises > li"),
      };
      press("ArrowRight");
      return step;
    });
    return { events, works, source, steps };
  });
const stepsOf = async (source, ...options) => (
  await openSource(source, ...options),
  (await everyStep()).steps
);

const CALLS =
  /^(setTimeout|setInterval|setImmediate|queueMicrotask|requestAnimationFrame|requestIdleCallback|catch|process\.nextTick)$/;

/** If the clock has jumped to a timer, then to the time that was shown for it. */
function checkDeadline({ work, time }, before, stepBefore, source, where) {
  const text = stepBefore?.pending.find((item) => item.work === work)?.text ?? "";
  assert.doesNotMatch(text, /to start again/, where);
  const due = /due at (\d+) ms/.exec(text)?.[1];
  if (!due || time <= before.time + 1) return;
  const late = Math.floor(time) - due;
  // A real clock wakes the loop only now and then.
  assert.ok(source.join().includes("use_real_clock") ? late >= 0 : late === 0, where);
}

/** Whether work waits at a step follows from its own last event, whatever the page has made of them. */
function checkAgainstTheTrace({ events, works, source, steps }, name) {
  const last = new Map();
  const madeIn = new Map();
  const cancelled = new Set();
  let [running, depth] = [undefined, 0];
  events.forEach((event, at) => {
    const { kind, work } = event;
    const step = steps[at];
    const where = `${name}, step ${at + 1}`;
    if (kind === "begin" || kind === "resume") running = work;
    if (kind === "cancel") cancelled.add(work);
    for (const message of event.drops ?? []) cancelled.add(message);
    if (kind === "begin") {
      assert.ok(!cancelled.has(work), where);
      checkDeadline(event, events[at - 1], steps[at - 1], source, where);
    }
    if (
      ["enqueue", "attach", "begin", "refresh"].includes(kind) ||
      (kind === "end" && works[work].repeats)
    )
      last.set(work, kind);
    if (kind === "enqueue") madeIn.set(work, running);
    for (const report of event.closes ?? [])
      last.set(report, "enqueue") && madeIn.set(report, running);
    const waiting = [...last].filter(
      ([id, was]) => was !== "begin" && !cancelled.has(id) && id !== 0,
    );
    const sorted = (ids) => ids.sort((a, b) => a - b);
    assert.deepEqual(
      sorted(step.pending.map((item) => item.work)),
      sorted(waiting.map(([id]) => id)),
      where,
    );

    for (const { work: id, panel, text, from } of step.pending) {
      const { api, source: queue } = works[id];
      if (queue === "microtask")
        assert.equal(panel, last.get(id) === "attach" ? "promises" : "queue-microtask", where);
      if (panel !== "promises") assert.ok(panel === "held" || panel === "queue-" + queue, where);
      if (panel !== "promises" && queue !== "rejection" && !/xit event/.test(api))
        assert.equal(from, `From ${works[madeIn.get(id)].label}`, where);
      const line = source[/\(line (\d+)\)/.exec(text)?.[1] - 1];
      assert.ok(
        line !== undefined || queue === "lifecycle" || api.includes("module"),
        `${where}: ${text}`,
      );
      // The promised timers of Node start plain ones, from a line that need not say so.
      // A subclass's `then` and the cancel of a sleep attach a `catch` too.
      if (CALLS.test(api) && !source.join().includes("timers/promises"))
        assert.match(
          line,
          new RegExp(api === "catch" ? "catch|super.then|cpp.cancel" : api),
          `${where}: ${text}`,
        );
    }
    if (kind === "begin" && works[work].source === "rejection") {
      const deeds = events
        .slice(0, at)
        .filter((other) => ["reject", "enqueue"].includes(other.kind));
      assert.ok(
        deeds.some(
          (deed) => works[work].label.endsWith(`(line ${deed.line})`) && deed.work !== work,
        ),
        where,
      );
    }
    // The cpp profile logs its reports by itself.
    if (kind === "log" && depth > 0) assert.match(source[step.line - 1], /console\.log/, where);
    depth += { call: 1, return: -1, suspend: -1, unwind: -1 }[kind] ?? 0;
    assert.equal(step.stack.length, depth, where);
    if (kind === "end") assert.equal(depth, 0, where);
  });
}

test("at each step, every pending callback is in one panel, with its line and cause", async () => {
  const [seed, count] = [process.env.SEED ?? 1, process.env.PROGRAMS ?? 8];
  for (const profile of ["browser", "node", "core", "cpp"]) {
    loopcheck([
      "gen",
      "--seed",
      seed,
      "--count",
      count,
      "--profile",
      profile,
      "--without",
      "bursts",
      "--out",
      profile,
    ]);
    for (const file of filesIn(path.join(scratch, profile), /js$/)) {
      await open(file);
      checkAgainstTheTrace(await everyStep(), file);
    }
  }
});

test("a promise is named by where it was made, with its state and its reactions", async () => {
  const steps = await stepsOf("Promise.resolve(1)\n  .then(() => 2)\n  .then(() => {});");
  const at = (what) => steps.find((step) => step.what.startsWith(what));
  assert.deepEqual(at("enqueue then (line 2)").promises, [
    "Promise.resolve (line 1) fulfilled: 1",
    "then (line 2) pending",
  ]);
  assert.equal(at("attach then (line 3)").promises[1], "then (line 2) pendingthen (line 3) waits");
  assert.equal(at("attach then (line 2)"), undefined);
  assert.equal(steps.at(-1).promises[1], "then (line 2) fulfilled: 2");
});

test("calls, returns, throws and their reports are on their own lines", async () => {
  const steps = await stepsOf(`function a() {
  b();
}
function b() { throw new Error("boom"); }
Promise.reject("lost");
setTimeout(() => {
  a();
}, 0);
console.error("err");
addEventListener("x", () => {});`);
  const lines = steps
    .filter(({ what }) => /^(call|return|throw|the throw|uncaught)/.test(what))
    .map(({ what, line }) => `${line}: ${what}`);
  assert.deepEqual(lines, [
    "0: call the script",
    "0: return from the script",
    "6: call a function (line 6)",
    "7: call a (line 1)",
    "2: call b (line 4)",
    '4: throw an error, "boom"',
    "2: the throw leaves b (line 4)",
    "7: the throw leaves a (line 1)",
    "7: the throw leaves a function (line 6)",
    "4: uncaught throw",
  ]);
  const report = steps.find(({ what }) => what.startsWith("run unhandled"));
  assert.deepEqual(
    [report.line, report.cause],
    [5, "unhandled rejection report (line 5) comes from script. "],
  );
  assert.deepEqual(steps.at(-1).console, [
    "err",
    "Uncaught Error: boom",
    "Uncaught (in promise) lost",
  ]);
  assert.deepEqual(await texts("#held li"), ["listener for x on window (line 10)"]);
});

test("an interval stays in sight, and a port's close has its cause", async () => {
  const steps = await stepsOf(
    "let n = 0;\nconst id = setInterval(() => { if (++n === 3) clearInterval(id); }, 100);",
  );
  const notes = steps
    .filter(({ what }) => what.startsWith("end"))
    .map(({ pending }) => pending[0]?.text.split(", ")[1]);
  assert.deepEqual(notes, ["due at 100 ms", "due at 200 ms", "due at 300 ms", undefined]);
  const closing = await stepsOf(
    "const { port1 } = new MessageChannel();\nsetImmediate(() => {\n  port1.close();\n});",
  );
  assert.equal(closing.at(-1).cause, "port close (line 3) comes from setImmediate (line 2). ");
});

test("a closed port's messages leave its queue", async () => {
  const steps = await stepsOf(
    `const { port1, port2 } = new MessageChannel();
port2.postMessage("early");
port1.close(() => port2.postMessage("late"));`,
    "--profile",
    "node",
  );
  const dropping = steps.filter(({ what }) => what.endsWith("drops its messages"));
  assert.deepEqual(
    dropping.map(({ line }) => line),
    [3, 3],
  );
  assert.deepEqual(await texts("#queue-port li"), []);
});

test("a restart in C++ shows its new deadline, and an interval then keeps its period", async () => {
  const steps = await stepsOf(
    `let n = 0;
const id = cpp.set_interval(100, () => {
  if (++n === 1) cpp.restart(id, 5);
  if (n === 3) cpp.cancel(id);
});
cpp.restart(id, 30);`,
    "--profile",
    "cpp",
  );
  const notes = new Set(
    steps.flatMap(({ pending }) => pending.map(({ text }) => text.split(", ")[1])),
  );
  assert.deepEqual([...notes], ["due at 100 ms", "due at 30 ms", "due at 35 ms", "due at 135 ms"]);
});

test("the variables show why var and let differ in a loop of timers", async () => {
  const seen = async (keyword) => {
    const steps = await stepsOf(
      `for (${keyword} i = 0; i < 2; i++)\n  setTimeout(() => console.log(i));`,
    );
    return steps.filter(({ what }) => what.startsWith("log")).flatMap((step) => step.variables);
  };
  assert.deepEqual(
    await seen("var"),
    Array(2).fill("i = 2one binding, shared by 2 × a function (line 2)"),
  );
  assert.deepEqual(await seen("let"), ["i = 0its own binding", "i = 1its own binding"]);
});

test("a free step says what else could have come next", async () => {
  await openSource("setTimeout(() => {});\nsetImmediate(() => {});");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  assert.match(
    (await texts("#what, #free")).join(),
    /run setImmediate .*may first run setTimeout of 0 ms \(line 1\)/,
  );
});

test("the keys work wherever the focus is, and a reload keeps the step", async () => {
  await openSource(
    'console.log("</script><img src=x onerror=alert(1)><!--");\nsetTimeout(() => {});',
  );
  const step = async () => Number(/\d+/.exec((await texts("#position"))[0])[0]);
  const steps = [];
  for (const key of [
    "ArrowRight",
    "ArrowRight",
    "ArrowLeft",
    "ArrowDown",
    "ArrowUp",
    "End",
    "Home",
  ]) {
    await page.keyboard.press(key);
    steps.push(await step());
  }
  assert.deepEqual(steps, [2, 3, 2, 8, 2, 11, 1]);
  await page.click("#next-callback");
  for (const label of ["Pause", "Play"]) {
    await page.keyboard.press(" ");
    assert.deepEqual(await texts("#play"), [label]);
  }
  assert.ok((await step()) < 8);
  await page.keyboard.press("End");
  await page.reload();
  assert.equal(await step(), 11);
  assert.deepEqual(
    [await texts("#console li"), await texts("img")],
    [["</script><img src=x onerror=alert(1)><!--"], []],
  );
});

/** The worst contrast of any text, what is wider than its place, and marks that are out of sight. */
const looks = () =>
  page.evaluate(() => {
    const luminance = (colour) =>
      colour
        .match(/[\d.]+/g)
        .slice(0, 3)
        .map((part) => part / 255)
        .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
        .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
    const behind = (item) => {
      const colour = getComputedStyle(item).backgroundColor;
      return colour === "rgba(0, 0, 0, 0)" ? behind(item.parentElement) : colour;
    };
    const shown = [...document.querySelectorAll("body *")].filter((item) => item.checkVisibility());
    const contrasts = shown
      .filter((item) => item.textContent !== "")
      .map((item) => {
        const ratio = luminance(getComputedStyle(item).color) / luminance(behind(item));
        return Math.max(ratio, 1 / ratio) * getComputedStyle(item).opacity;
      });
    const isInSight = (item) => {
      const [own, list] = [item, item.closest("ul, ol")].map((part) =>
        part.getBoundingClientRect(),
      );
      return own.bottom > list.top && own.top < list.bottom;
    };
    return {
      hasContrast: Math.min(...contrasts) >= 4.5,
      tooWide: [document.documentElement, ...document.querySelectorAll("td, section")].filter(
        (item) => item.scrollWidth > item.clientWidth,
      ).length,
      tooNarrow: shown.filter((item) => item.matches("section") && item.clientWidth < 200).length,
      outOfSight: shown.filter((item) => item.matches("li.current") && !isInSight(item)).length,
    };
  });
const fine = { hasContrast: true, tooWide: 0, tooNarrow: 0, outOfSight: 0 };

test("it is legible on a phone and a laptop, light and dark", async () => {
  const source = `for (var i = 0; i < 20; i++) Promise.resolve(i).then(() => console.log(i));
for (let n = 0; n < 12; n++) setTimeout(() => console.log("t" + n), 100 - n);
requestAnimationFrame(() => console.error("a frame"));`;
  for (const [width, height] of [
    [390, 844],
    [1366, 700],
  ]) {
    for (const colorScheme of ["light", "dark"]) {
      await page.setViewportSize({ width, height });
      await page.emulateMedia({ colorScheme });
      await openSource(source);
      for (const step of [80, 94, 104, 115]) {
        await page.goto(page.url().replace(/#.*/, "#" + step));
        assert.deepEqual(await looks(), fine, `${width} ${colorScheme} ${step}`);
      }
      await picture(`run-${width}-${colorScheme}`);
      await openSource(source, "--log", write("actual.log", "20\n20\nt11\n20\n"));
      assert.match((await texts("#parting-rule"))[0], /microtasks-before-macrotasks/);
      assert.deepEqual(await looks(), fine, `${width} ${colorScheme} failure`);
      await picture(`failure-${width}-${colorScheme}`);
    }
  }
});

test("each injected fault's page spells out the broken rule, and leads back to the parting", async () => {
  const rules = Object.fromEntries(json(["rules"]).rules.map(({ id, summary }) => [id, summary]));
  for (const { name } of json(["faults", "--programs", 1]).faults) {
    const [{ file, rule }] = json([
      "verify",
      "--inject",
      name,
      "--seed",
      1,
      "--programs",
      20000,
    ]).failures;
    await open(file, "--inject", name);
    const opening = await texts("#position, #rule, #parting-says, #replayed");
    assert.deepEqual(opening.slice(1), [
      `Broken here: ${rule}: ${rules[rule]} `,
      rules[rule],
      `The panels replay the expected run, and not that of ${name}.`,
    ]);
    const [expected, actual] = await texts("#parting .current td");
    assert.notEqual(expected, actual, name);
    assert.deepEqual(await looks(), fine, name);
    await page.keyboard.press("Home");
    await page.click("#to-parting");
    assert.deepEqual(await texts("#position"), opening.slice(0, 1), name);
  }
});

test("a parting is shown however late it comes, with the work that waits there", async () => {
  await openSource(
    `setTimeout(() => {}, 50);
for (let i = 0; i < 1500; i++) queueMicrotask(() => {});
setTimeout(() => { queueMicrotask(() => console.log("m")); setTimeout(() => console.log("t"), 0); }, 0);`,
    "--profile",
    "browser",
    "--log",
    write("actual.log", "t\nm\n"),
  );
  assert.deepEqual(await texts("#what, #parting .current td, #stack li, #held li"), [
    "log m",
    "m",
    "t",
    "a function (line 3)",
    "setTimeout of 50 ms (line 1), due at 50 ms",
  ]);
  assert.match((await texts("#notice"))[0], /earlier events are not shown/);
});

test("a starved run is cut, and shows what waits for ever", async () => {
  await openSource(
    "setTimeout(() => {});\nconst f = () => queueMicrotask(f);\nf();",
    "--max-jobs",
    3000,
  );
  assert.match(
    (await texts("#notice:not([hidden])"))[0],
    /starvation[^]*setTimeout of 0 ms \(line 1\)[^]*The run is cut/,
  );
});
