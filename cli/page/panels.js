// Fills the panels for one step. All text of the program goes in as text nodes.
/* global stateAt */
/* exported buildPanels, showPanels, laneOf */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Run} */
const run = JSON.parse(byId("data").textContent ?? "");

// Ticks go before microtasks, so their queue is shown first.
const queueNames = new Map([...run.queues.filter(([source]) => source === "tick"), ...run.queues]);
const sources = new Set(["microtask", ...Object.values(run.works).map((work) => work.source)]);
const queues = [...queueNames.keys()].filter((source) => sources.has(source));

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

/**
 * Marks one of a container's items, and scrolls only that container to it.
 * @param {HTMLElement} container
 * @param {Element | null | undefined} item
 */
function mark(container, item) {
  container.querySelector(".current")?.classList.remove("current");
  if (!(item instanceof HTMLElement)) return;
  item.classList.add("current");
  container.scrollTo(
    item.offsetLeft - container.clientWidth / 2,
    item.offsetTop + item.offsetHeight / 2 - container.clientHeight / 2,
  );
}

/**
 * @param {string} id
 * @param {HTMLElement[]} items
 * @param {string} changed A selector for the item that this step has changed.
 */
function fillList(id, items, changed) {
  const list = byId(id);
  list.replaceChildren();
  for (const item of items) list.append(item);
  mark(list, list.querySelector(changed));
}

/**
 * @param {number} work
 * @param {string} [note]
 */
function itemFor(work, note = "") {
  const { label, cause } = run.works[work];
  const item = element("li", label + note);
  item.dataset.work = String(work);
  if (cause !== undefined) item.title = `From ${run.works[cause].label}`;
  return item;
}

/**
 * @param {TraceEvent} event
 * @param {ReturnType<typeof stateAt>} state
 */
function showWaiting(event, { waiting, listeners }) {
  const changed = `[data-work="${event.deadlines?.[0][0] ?? event.closes?.[0] ?? event.work}"]`;
  const dueOf = (/** @type {number} */ work) => waiting.get(work) ?? 0;
  const isQueued = (/** @type {number} */ work) =>
    queueNames.has(run.works[work].source) && dueOf(work) <= event.time;
  const all = [...waiting.keys()].filter((work) => run.works[work].source !== "script");
  for (const source of queues) {
    const queued = all.filter((work) => run.works[work].source === source && isQueued(work));
    // Unless something has just joined, the head is what matters.
    byId("queue-" + source).scrollTop = 0;
    queued.sort((first, second) => dueOf(first) - dueOf(second));
    fillList(
      "queue-" + source,
      queued.map((work) => itemFor(work)),
      changed,
    );
  }
  const noteOn = (/** @type {number | undefined} */ due) => {
    if (due === undefined) return "";
    return due === Infinity ? ", to start again" : `, due at ${due} ms`;
  };
  const held = all
    .filter((work) => !isQueued(work))
    .map((work) => itemFor(work, noteOn(waiting.get(work))));
  const listening = [...listeners.values()].map((listener) =>
    element("li", "listener for " + listener),
  );
  fillList("held", [...held, ...listening], event.kind === "listen" ? ":last-child" : changed);
}

/**
 * @param {TraceEvent} event
 * @param {Map<number, PromiseState>} promises
 */
function showPromises(event, promises) {
  const items = [...promises].map(([id, { state, reactions }]) => {
    const { name, outcome } = run.promises[id];
    const item = element("li", name + " ", state);
    item.dataset.promise = String(id);
    item.append(element("b", state === "pending" ? state : `${state}: ${outcome}`));
    for (const work of reactions)
      item.appendChild(Object.assign(itemFor(work, " waits"), { className: "reaction" }));
    return item;
  });
  const isAboutOne = ["make", "attach", "fulfill", "reject"].includes(event.kind);
  fillList("promises", items, isAboutOne ? `[data-promise="${event.id}"]` : ".none");
}

/** @param {TraceEvent} event */
function showVariables({ scope = [], at }) {
  const items = scope.map(([id, value]) => {
    const { name, closures } = run.bindings[id];
    const holders = Object.entries(closures)
      .map(([label, times]) => ({ label, count: times.filter((time) => time <= at).length }))
      .filter(({ count }) => count > 0);
    const isShared = holders.length > 1 || holders[0]?.count > 1;
    const names = holders.map(({ label, count }) => (count > 1 ? `${count} × ${label}` : label));
    const item = element("li", `${name} = ${value}`);
    item.append(
      element("small", isShared ? "one binding, shared by " + names.join(", ") : "its own binding"),
    );
    return item;
  });
  fillList("variables", items, ".none");
}

/** @param {number} step */
function showPanels(step) {
  const event = run.events[step];
  const state = stateAt(run, step);
  showWaiting(event, state);
  showPromises(event, state.promises);
  showVariables(event);
  fillList(
    "stack",
    state.stack.map((name) => element("li", name)),
    event.kind === "call" ? ":first-child" : ".none",
  );
  const lines = state.output.map(({ text, isError }) =>
    element("li", text, isError ? "error" : ""),
  );
  fillList(
    "console",
    lines,
    event.kind === "log" || event.kind === "warn" ? ":last-child" : ".none",
  );
  byId("console").scrollTop = byId("console").scrollHeight;
  mark(byId("source"), byId("source").children[event.line - 1]);
}

function buildPanels() {
  for (const line of run.source) byId("source").append(element("li", line));
  byId("promises-panel").hidden = Object.keys(run.promises).length === 0;
  for (const source of queues) {
    const section = byId("queues").appendChild(element("section", "", "grows " + laneOf(source)));
    section.append(
      element("h2", queueNames.get(source) ?? ""),
      Object.assign(element("ul", ""), { id: "queue-" + source }),
    );
  }
}
