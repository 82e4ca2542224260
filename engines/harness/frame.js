// The harness inside the fresh iframe of one program. Its wrappers have to be of this realm, or
// errors would be reported to the outer page.
/* global record, PendingWork, measureTimers, probeRecord, makeConsole, formatValues */
/* global ClockDriver, settingsOf, runAsScriptElement */
/* exported prepareFrame */

/**
 * Counts messages from when they are posted to a started port until they arrive.
 * @param {any} scope
 * @param {PendingWork} pending
 * @param {() => void} onClose
 */
function watchPorts(scope, pending, onClose) {
  /** @typedef {{ peer: MessagePort, started: boolean, closed: boolean, waiting: number }} PortState */
  /** @type {Map<MessagePort, PortState>} */
  const ports = new Map();
  /** @type {(port: MessagePort, change: (state: PortState) => void) => void} */
  const update = (port, change) => {
    const state = ports.get(port);
    if (state === undefined) return;
    change(state);
    if (state.started && !state.closed && state.waiting > 0) pending.add(port, "message");
    else pending.remove(port);
  };
  /** @type {(original: Function, then: (port: MessagePort) => void) => (this: MessagePort, ...values: unknown[]) => void} */
  const followedBy = (original, then) =>
    function (...values) {
      original.apply(this, values);
      then(this);
    };

  const { prototype } = scope.MessagePort;
  const start = (/** @type {MessagePort} */ port) =>
    update(port, (state) => (state.started = true));
  const onmessage = Object.getOwnPropertyDescriptor(prototype, "onmessage");
  if (onmessage?.set)
    Object.defineProperty(prototype, "onmessage", {
      ...onmessage,
      set: followedBy(onmessage.set, start),
    });
  prototype.start = followedBy(prototype.start, start);
  prototype.close = followedBy(prototype.close, (port) => {
    update(port, (state) => (state.closed = true));
    onClose();
  });
  prototype.postMessage = followedBy(prototype.postMessage, (port) => {
    const sender = ports.get(port);
    if (sender && !sender.closed) update(sender.peer, (state) => state.waiting++);
  });

  scope.MessageChannel = class extends MessageChannel {
    constructor() {
      super();
      for (const [port, peer] of [
        [this.port1, this.port2],
        [this.port2, this.port1],
      ]) {
        ports.set(port, { peer, started: false, closed: false, waiting: 0 });
        port.addEventListener("message", () => update(port, (state) => state.waiting--));
      }
    }
  };
}

/**
 * @param {any} scope
 * @param {PendingWork} pending
 */
function watchMessagesAndFetch(scope, pending) {
  const { postMessage, fetch } = scope;
  let posted = 0;
  let delivered = 0;
  scope.addEventListener("message", () => pending.remove("message" + delivered++));
  scope.postMessage = (/** @type {unknown[]} */ ...values) => {
    postMessage.apply(scope, values);
    pending.add("message" + posted++, "message");
  };
  // The program's promise settles in the same checkpoint as the real one, with no job before it.
  scope.fetch = (/** @type {unknown[]} */ ...values) => {
    const response = fetch.apply(scope, values);
    pending.add(response, "fetch");
    const finish = () => pending.remove(response);
    response.then(finish, finish);
    return response;
  };
}

/**
 * @param {any} scope
 * @param {PendingWork} pending
 */
function watchSignalsAndPostedTasks(scope, pending) {
  /** @type {(signal: AbortSignal | undefined) => () => void} Returns what ends the wait. */
  const waitUnlessAborted = (signal) => {
    const finish = () => pending.remove(finish);
    if (!signal?.aborted) pending.add(finish, "task");
    signal?.addEventListener("abort", finish);
    return finish;
  };
  const { timeout } = scope.AbortSignal;
  scope.AbortSignal.timeout = (/** @type {number} */ delay) => {
    const signal = timeout.call(scope.AbortSignal, delay);
    waitUnlessAborted(signal);
    return signal;
  };
  const { scheduler } = scope;
  if (!scheduler?.yield) return;
  const [postTask, yieldNow] = [
    scheduler.postTask.bind(scheduler),
    scheduler.yield.bind(scheduler),
  ];
  scheduler.postTask = (/** @type {Function} */ callback, /** @type {any} */ options) => {
    const finish = waitUnlessAborted(options?.signal);
    return postTask(() => (finish(), callback()), options);
  };
  scheduler.yield = () => {
    const finish = waitUnlessAborted(undefined);
    const turn = yieldNow();
    turn.then(finish, finish);
    return turn;
  };
}

/**
 * @typedef {object} FrameHarness
 * @property {Promise<string | void>} [ready] For a probe, it gives the record.
 * @property {(source: string) => void} start
 * @property {string[]} lines
 * @property {PendingWork} pending
 * @property {number} activity Counts up whenever the program does anything.
 * @property {boolean} hasClosedPorts Messages to a closed port cannot be counted.
 * @property {() => Promise<void>} advance
 */

/**
 * @param {() => any} loadPreload
 * @param {{ loadsLate: boolean, jobsMayWait: boolean, clockSteps: number[] }} job
 * @returns {FrameHarness}
 */
function prepareFrame(loadPreload, job) {
  /** @type {any} */
  const scope = window;
  const realNow = performance.now.bind(performance);
  const RealPromise = Promise;
  /** @type {Preload} */
  let preload = {};
  /** @type {ClockDriver | undefined} */
  let driver;

  /** @type {FrameHarness} */
  const harness = {
    lines: [record("begin", false, true)],
    pending: new PendingWork(() => harness.activity++),
    activity: 0,
    hasClosedPorts: false,
    advance: () => new RealPromise((done) => (driver ? driver.step(done) : done())),
    start(source) {
      const { pending } = harness;
      const emit = (/** @type {string} */ line) => {
        harness.activity++;
        harness.lines.push(line);
      };
      scope.checkedConsole = makeConsole((text) => emit(record("log", -1, text)), formatValues);
      const { clock } = preload;
      // An advance is no sign that the program is still doing something.
      driver = clock && new ClockDriver(clock, job.clockSteps, (line) => harness.lines.push(line));
      measureTimers(scope, clock ? () => clock.now() : realNow, emit);
      pending.watchTimers(scope);
      pending.watchFrames(scope);
      watchPorts(scope, pending, () => (harness.hasClosedPorts = true));
      watchMessagesAndFetch(scope, pending);
      watchSignalsAndPostedTasks(scope, pending);
      const run = () => runAsScriptElement(scope, source);
      if (preload.wrap) preload.wrap(run);
      else run();
    },
  };
  // A library may keep the setTimeout that it finds, to run its jobs from.
  if (job.jobsMayWait) harness.pending.watch(scope, "setTimeout", "clearTimeout", "job", false);
  if (location.hash === "#probe") harness.ready = probeRecord(scope, undefined, loadPreload);
  else if (job.loadsLate)
    harness.ready = (async () => void (preload = await settingsOf(loadPreload())))();
  else preload = loadPreload() ?? {};
  return harness;
}
