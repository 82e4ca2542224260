// Replays a trace up to the chosen step. All text of the program goes in as text nodes.

/**
 * @typedef {object} TraceEvent
 * @property {string} kind
 * @property {number} work
 * @property {number} line
 * @property {number} time In milliseconds.
 * @property {string} text
 * @property {string} [value] What was logged, called or listened for.
 * @property {number} [id] Of a listener.
 * @property {string} [rule] Why this work is next.
 * @property {string} [free] Why a real engine may run another.
 *
 * @typedef {{ source: string, phase: string, api: string, label: string, cause: number | null }} Work
 * @typedef {{ name: string, rule: string, summary: string, expected: string[], actual: string[], row: number, at: number }} Parting
 *
 * @typedef {object} Run
 * @property {string} title
 * @property {string} profile
 * @property {[string, string][]} queues The sources whose work waits in a queue, each with its name.
 * @property {string[]} source
 * @property {TraceEvent[]} events
 * @property {Work[]} works
 * @property {{ work: number, from: number, due: number }[]} waits Each wait of a timer, from an event on.
 * @property {Record<string, string>} rules
 * @property {string} ending Why the run did not finish, if it did not.
 * @property {number} cut How many events are left out.
 * @property {Parting} [parting]
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Run} */
const run = JSON.parse(byId("data").textContent ?? "");
const lastStep = run.events.length - 1;
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

// Ticks go before microtasks, so their queue is shown first.
const queueNames = new Map([...run.queues.filter(([source]) => source === "tick"), ...run.queues]);
const queues = [...queueNames.keys()].filter(
  (source) => source === "microtask" || run.works.some((work) => work.source === source),
);

/** The steps at which a callback gets the stack. */
const starts = run.events.flatMap((event, at) => (event.rule === undefined ? [] : [at]));

/** @param {string} source */
function laneOf(source) {
  if (source === "microtask" || source === "tick") return "job";
  return source === "frame" ? "frame" : "task";
}

/**
 * @param {string} tag
 * @param {string} text
 * @param {string} [className]
 */
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @param {number} step */
function stateAt(step) {
  const state = {
    /** @type {string[]} */ stack: [],
    /** @type {string[]} */ logs: [],
    /** Work that waits, oldest first, with a timer's deadline. @type {Map<number, number | undefined>} */
    waiting: new Map(),
    /** Reactions to promises that are pending. @type {Set<number>} */
    attached: new Set(),
    /** @type {Map<number | undefined, string>} */ listeners: new Map(),
  };
  const cancelled = new Set();
  let nextWait = 0;
  run.events.slice(0, step + 1).forEach(({ kind, work, value = "", id }, at) => {
    if (kind === "cancel") cancelled.add(work);
    if (kind === "enqueue") state.waiting.set(work, undefined);
    for (; run.waits[nextWait]?.from === at; nextWait++) {
      const wait = run.waits[nextWait];
      state.waiting.delete(wait.work);
      if (!cancelled.has(wait.work)) state.waiting.set(wait.work, wait.due);
    }
    if (kind === "begin" || kind === "cancel") state.waiting.delete(work);
    if (kind === "attach") state.attached.add(work);
    if (kind === "enqueue") state.attached.delete(work);
    if (kind === "call") state.stack.unshift(value);
    if (kind === "return") state.stack.shift();
    if (kind === "log") state.logs.push(value);
    if (kind === "listen") state.listeners.set(id, value);
    if (kind === "unlisten") state.listeners.delete(id);
  });
  return state;
}

/**
 * @param {string} id
 * @param {string[]} items
 * @param {number} [marked]
 */
function fillList(id, items, marked = -1) {
  byId(id).replaceChildren(
    ...items.map((text, index) => element("li", text, index === marked ? "current" : "")),
  );
}

/**
 * Moves the mark among a container's children, and scrolls only that container to it.
 * @param {HTMLElement} container
 * @param {number} index
 */
function markChild(container, index) {
  container.querySelector(".current")?.classList.remove("current");
  const child = /** @type {HTMLElement | undefined} */ (container.children[index]);
  if (child === undefined) return;
  child.classList.add("current");
  container.scrollTo(
    child.offsetLeft - container.clientWidth / 2,
    child.offsetTop - container.clientHeight / 2,
  );
}

/** @param {number} step */
function showState(step) {
  const event = run.events[step];
  const { stack, logs, waiting, attached, listeners } = stateAt(step);
  const isQueued = (/** @type {number} */ work) =>
    queueNames.has(run.works[work].source) && (waiting.get(work) ?? 0) <= event.time;
  const added = event.kind === "enqueue" ? event.work : -1;
  for (const source of queues) {
    const queued = [...waiting.keys()].filter(
      (work) => run.works[work].source === source && isQueued(work),
    );
    queued.sort((first, second) => (waiting.get(first) ?? 0) - (waiting.get(second) ?? 0));
    fillList(
      "queue-" + source,
      queued.map((work) => run.works[work].label),
      queued.indexOf(added),
    );
  }
  const held = [...waiting.keys()].filter(
    (work) => !isQueued(work) && run.works[work].source !== "script",
  );
  fillList(
    "held",
    [
      ...held.map(
        (work) =>
          run.works[work].label +
          (waiting.get(work) === undefined ? "" : `, due at ${waiting.get(work)} ms`),
      ),
      ...[...listeners.values()].map((listener) => "listener for " + listener),
      ...[...attached].map((work) => run.works[work].label + ", on a pending promise"),
    ],
    held.indexOf(added),
  );
  fillList("stack", stack, event.kind === "call" ? 0 : -1);
  fillList("console", logs, event.kind === "log" ? logs.length - 1 : -1);
  byId("console").scrollTop = byId("console").scrollHeight;
  markChild(byId("source"), event.line - 1);
}

/** @param {number} step */
function showReason(step) {
  const callback = Math.max(
    starts.findLastIndex((at) => at <= step),
    0,
  );
  const { work, rule = "", free } = run.events[starts[callback]];
  const { phase, source, cause } = run.works[work];
  Object.assign(byId("phase"), { textContent: phase, className: laneOf(source) });
  byId("what").textContent = run.events[step].text;
  byId("why").replaceChildren(
    cause === null ? "" : `Enqueued by ${run.works[cause].label}. `,
    element("b", rule),
    `: ${run.rules[rule]} `,
  );
  if (free !== undefined)
    byId("why").append(
      element("span", `* A real engine may run something else first (${free}).`, "free"),
    );

  const causeAt = starts.findLastIndex(
    (at, index) => index < callback && run.events[at].work === cause,
  );
  [...byId("timeline").children].forEach((block, index) => {
    block.classList.toggle("later", index > callback);
    block.classList.toggle("cause", index === causeAt);
  });
  markChild(byId("timeline"), callback);
}

let currentStep = 0;
let player = 0;

/** @param {number} step */
function goTo(step) {
  currentStep = Math.min(Math.max(step, 0), lastStep);
  scrubber.valueAsNumber = currentStep;
  byId("position").textContent =
    `step ${currentStep + 1} of ${lastStep + 1} · ${run.events[currentStep].time.toFixed(2)} ms`;
  showState(currentStep);
  showReason(currentStep);
  if (currentStep === lastStep) setPlaying(false);
}

/** @param {boolean} playing */
function setPlaying(playing) {
  clearInterval(player);
  if (playing && currentStep === lastStep) goTo(0);
  player = playing ? window.setInterval(() => goTo(currentStep + 1), 450) : 0;
  byId("play").textContent = playing ? "Pause" : "Play";
}

/** @param {Parting} parting */
function showParting({ name, rule, summary, expected, actual, row }) {
  byId("parting").hidden = false;
  byId("parting-rule").textContent = "Where they part: " + rule;
  byId("parting-summary").textContent = summary;
  byId("parting-name").textContent = "Actual: " + name;
  for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
    const line = byId("parting-rows").appendChild(
      element("tr", "", index === row ? "current" : ""),
    );
    line.append(element("td", expected[index] ?? ""), element("td", actual[index] ?? ""));
  }
}

function buildPage() {
  document.title = byId("title").textContent = `${run.title} · ${run.profile}`;
  for (const line of run.source) byId("source").append(element("li", line));
  for (const source of queues) {
    const section = byId("queues").appendChild(element("section", "", "grows " + laneOf(source)));
    section.append(
      element("h2", queueNames.get(source) ?? ""),
      Object.assign(element("ul", ""), { id: "queue-" + source }),
    );
  }
  starts.forEach((at, index) => {
    const { work, time, free } = run.events[at];
    const { api, label, source, cause } = run.works[work];
    const block = byId("timeline").appendChild(
      element("button", free === undefined ? api : api + "*", laneOf(source)),
    );
    block.style.gridColumn = String(index + 1);
    block.title =
      `${label} at ${time.toFixed(2)} ms` +
      (cause === null ? "" : `, enqueued by ${run.works[cause].label}`);
    block.onclick = () => goTo(at);
  });
  const notice = [
    run.ending,
    run.cut > 0 ? `The run is cut: ${run.cut} later steps are not shown.` : "",
  ]
    .join("\n")
    .trim();
  byId("notice").hidden = notice === "";
  byId("notice").children[0].textContent = notice;
  if (run.parting) showParting(run.parting);
  scrubber.max = String(lastStep);
}

function connectControls() {
  /** @type {[string, string, () => void][]} */
  const controls = [
    ["back", "ArrowLeft", () => goTo(currentStep - 1)],
    ["forward", "ArrowRight", () => goTo(currentStep + 1)],
    ["previous-callback", "ArrowUp", () => goTo(starts.findLast((at) => at < currentStep) ?? 0)],
    ["next-callback", "ArrowDown", () => goTo(starts.find((at) => at > currentStep) ?? lastStep)],
    ["play", " ", () => setPlaying(player === 0)],
    ["", "Home", () => goTo(0)],
    ["", "End", () => goTo(lastStep)],
  ];
  for (const [id, , act] of controls) document.getElementById(id)?.addEventListener("click", act);
  scrubber.addEventListener("input", () => goTo(scrubber.valueAsNumber));
  document.addEventListener("keydown", (event) => {
    const control = controls.find(([, key]) => key === event.key);
    // Space belongs to a button that has the focus, and Alt with an arrow to the browser.
    if (
      control === undefined ||
      event.altKey ||
      (event.key === " " && event.target instanceof HTMLButtonElement)
    )
      return;
    event.preventDefault();
    control[2]();
  });
}

buildPage();
connectControls();
// An address that ends in #12 opens at step 12.
goTo(
  Number(location.hash.slice(1)) > 0
    ? Math.floor(Number(location.hash.slice(1))) - 1
    : (run.parting?.at ?? 0),
);
