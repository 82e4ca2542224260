// The controls, the reason for each step, the timeline, and where a failure parts.
/* global run, byId, element, laneOf, mark, buildPanels, showPanels */

const lastStep = run.events.length - 1;
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

/** The steps at which a callback gets the stack, from the one that is running at the first. */
const starts = run.events.flatMap((event, at) => (event.rule === undefined ? [] : [at]));
starts.splice(
  0,
  Math.max(
    starts.findLastIndex((at) => at <= run.first),
    0,
  ),
);

/** @param {string} rule */
function spelledOut(rule) {
  return [element("b", rule), `: ${run.rules[rule]} `];
}

/** @param {number} step */
function showReason(step) {
  const callback = Math.max(
    starts.findLastIndex((at) => at <= step),
    0,
  );
  const { work, rule = "", free } = run.events[starts[callback]];
  const { phase, source, label, cause } = run.works[work];
  Object.assign(byId("phase"), { textContent: phase, className: laneOf(source) });
  byId("what").textContent = run.events[step].text;
  byId("cause").textContent =
    cause === undefined ? "" : `${label} comes from ${run.works[cause].label}. `;
  const broken = run.parting?.at === step && run.parting.rule;
  byId("rule").replaceChildren(
    ...(broken
      ? [element("b", "Broken here: ", "error"), ...spelledOut(broken)]
      : spelledOut(rule)),
  );
  byId("free").textContent = free
    ? `* A real engine may first run ${free.others.join(", or ")} (${free.rule}).`
    : "";

  const causeAt = starts.findLastIndex(
    (at, index) => index < callback && run.events[at].work === cause,
  );
  const timeline = byId("timeline");
  [...timeline.children].forEach((block, index) => {
    block.classList.toggle("later", index > callback);
    block.classList.toggle("cause", index === causeAt);
  });
  mark(timeline, timeline.children[callback]);
}

let currentStep = run.first;
let player = 0;

/** @param {number} step */
function goTo(step) {
  currentStep = Math.min(Math.max(step, run.first), lastStep);
  const number = currentStep - run.first + 1;
  scrubber.valueAsNumber = currentStep;
  byId("position").textContent =
    `step ${number} of ${lastStep - run.first + 1} · ${run.events[currentStep].time.toFixed(2)} ms`;
  showReason(currentStep);
  showPanels(currentStep);
  if (currentStep === lastStep) setPlaying(false);
  try {
    history.replaceState(null, "", "#" + number);
  } catch {
    // Some browsers refuse when it is done too often, and the next step makes up for it.
  }
}

/** An address that ends in #12 stands for step 12. */
function goToTheAddress() {
  const number = Math.floor(Number(location.hash.slice(1)));
  goTo(number > 0 ? run.first + number - 1 : (run.parting?.at ?? run.first));
}

/** @param {boolean} playing */
function setPlaying(playing) {
  clearInterval(player);
  if (playing && currentStep === lastStep) goTo(run.first);
  player = playing ? window.setInterval(() => goTo(currentStep + 1), 450) : 0;
  byId("play").textContent = playing ? "Pause" : "Play";
}

/** @param {Parting} parting */
function showParting({ name, replaysActual, rule, summary, expected, actual, row }) {
  byId("parting").hidden = byId("to-parting").hidden = false;
  byId("parting-rule").textContent = "Where they part: " + (rule ?? "inconclusive");
  byId("parting-says").textContent = rule === null ? "" : run.rules[rule];
  byId("parting-summary").textContent = summary;
  byId("replayed").textContent = replaysActual
    ? `The panels replay what ${name} did.`
    : `The panels replay the expected run, and not that of ${name}.`;
  byId("parting-table").hidden = expected.length === 0;
  byId("parting-name").textContent = "Actual: " + name;
  // Two rows on each side are enough to find the place, and leave room for the source.
  for (
    let index = Math.max(row - 2, 0);
    index < Math.min(Math.max(expected.length, actual.length), row + 3);
    index++
  ) {
    const line = byId("parting-rows").appendChild(
      element("tr", "", index === row ? "current" : ""),
    );
    line.append(element("td", expected[index] ?? ""), element("td", actual[index] ?? ""));
  }
}

function buildPage() {
  document.title = byId("title").textContent = `${run.title} · ${run.profile}`;
  buildPanels();
  starts.forEach((at, index) => {
    const { work, time, free } = run.events[at];
    const { api, label, source, cause } = run.works[work];
    const block = byId("timeline").appendChild(
      element("button", free === undefined ? api : api + "*", laneOf(source)),
    );
    block.style.gridColumn = String(index + 1);
    block.title =
      `${label} at ${time.toFixed(2)} ms` +
      (cause === undefined ? "" : `, from ${run.works[cause].label}`);
    block.onclick = () => goTo(at);
  });
  const notice = [
    run.ending,
    run.skipped > 0 && `The run is cut: ${run.skipped} earlier events are not shown.`,
    run.cut > 0 && `The run is cut: ${run.cut} later events are not shown.`,
  ].filter(Boolean);
  byId("notice").hidden = notice.length === 0;
  byId("notice").children[0].textContent = notice.join("\n");
  if (run.parting) showParting(run.parting);
  Object.assign(scrubber, { min: run.first, max: lastStep });
}

function connectControls() {
  /** @type {[string, string, () => void][]} */
  const controls = [
    ["back", "ArrowLeft", () => goTo(currentStep - 1)],
    ["forward", "ArrowRight", () => goTo(currentStep + 1)],
    ["previous-callback", "ArrowUp", () => goTo(starts.findLast((at) => at < currentStep) ?? 0)],
    ["next-callback", "ArrowDown", () => goTo(starts.find((at) => at > currentStep) ?? lastStep)],
    ["play", " ", () => setPlaying(player === 0)],
    ["to-parting", "p", () => goTo(run.parting?.at ?? currentStep)],
    ["", "Home", () => goTo(0)],
    ["", "End", () => goTo(lastStep)],
  ];
  for (const [id, , act] of controls) document.getElementById(id)?.addEventListener("click", act);
  scrubber.addEventListener("input", () => goTo(scrubber.valueAsNumber));
  addEventListener("hashchange", goToTheAddress);
  // Space plays wherever the focus is. Enter presses a button.
  document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  document.addEventListener("keydown", (event) => {
    const control = controls.find(([, key]) => key === event.key);
    if (control === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    control[2]();
  });
}

buildPage();
connectControls();
goToTheAddress();
