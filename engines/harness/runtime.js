// The harness for Node and its like. It stands at the top of the file that holds the program.
/* global record, PendingWork, measureTimers, probeRecord, makeConsole, formatValues, runOverlapped */
/* global ClockDriver, settingsOf, runAsScriptElement */
/* exported runInRuntime */

/**
 * @typedef {object} RuntimeJob
 * @property {"probe" | "alone" | "batch" | "overlapped"} mode
 * @property {boolean} loadsLate The preload has to be waited for.
 * @property {boolean} tellsTheEnd The engine runs its loop only until `checkedEnd` is fulfilled.
 * @property {number[]} clockSteps
 * @property {string} smallFile For overlapped programs to read, in place of the large one that holds them.
 * @property {number} mostRecords
 * @property {number} silence The milliseconds without a record after which overlapped programs are given up.
 */

/**
 * @typedef {object} RuntimeHost What the harness needs of the engine, as it was before the preload.
 * @property {(text: string) => void} print
 * @property {(callback: () => void) => void} immediate
 * @property {(callback: () => void, delay?: number) => any} timeout
 * @property {(...values: unknown[]) => string} format
 * @property {() => number} now
 * @property {Preload} preload
 * @property {ClockDriver} [driver]
 */

/** @typedef {((console: unknown, ...rest: any[]) => void) | string} Program A string is for a window. */

/** Tells when a program is over, and until then keeps a fake clock going. */
class EndWatcher {
  /**
   * @param {any} scope
   * @param {RuntimeHost} host
   * @param {() => void} onEnd
   */
  constructor(scope, host, onEnd) {
    this.host = host;
    this.onEnd = onEnd;
    this.isChecking = false;
    /** Checks since work was last started, run or cancelled. */
    this.quietTurns = 0;
    this.quietSince = 0;
    this.pending = new PendingWork(() => {
      this.quietTurns = 0;
      if (host.driver || this.pending.kinds.size === 0) this.checkSoon();
    });
    this.pending.watchTimers(scope);
    this.pending.watchFrames(scope);
    this.pending.watch(scope, "setImmediate", "clearImmediate", "immediate", false);
  }

  start() {
    this.quietTurns = 0;
    this.host.driver?.restart();
    this.checkSoon();
  }

  // A fake clock is advanced from a timer, or its callbacks would cut into a batch of immediates.
  checkSoon() {
    if (this.isChecking) return;
    this.isChecking = true;
    const { driver, timeout, immediate } = this.host;
    if (driver) timeout(() => this.advance(driver));
    else immediate(() => this.check(false));
  }

  /** @param {ClockDriver} driver */
  advance(driver) {
    const { clock } = driver;
    const before = clock.now();
    if (this.quietTurns === 0) this.quietSince = before;
    driver.step(() => {
      const mayFire =
        clock.now() > before && clock.now() - this.quietSince < this.pending.longestDelay + 100;
      this.check(mayFire || this.quietTurns < 20);
    });
  }

  /**
   * A program is over once nothing has been pending for two checks. The first lets the last
   * callback's microtasks start more work.
   * @param {boolean} keepsTrying Whether work that is still pending needs another check to run.
   */
  check(keepsTrying) {
    this.isChecking = false;
    this.quietTurns++;
    if (this.pending.kinds.size > 0 ? keepsTrying : this.quietTurns < 2) this.checkSoon();
    else if (this.pending.kinds.size === 0) this.onEnd();
  }
}

/**
 * @param {any} scope
 * @param {Program} program
 * @param {Preload} preload
 * @param {...unknown} values What a function gets in place of globals.
 */
function startProgram(scope, program, preload, ...values) {
  const run = () =>
    typeof program === "string"
      ? runAsScriptElement(scope, program)
      : program(scope.checkedConsole, ...values);
  if (preload.wrap) preload.wrap(run);
  else run();
}

/**
 * Runs the programs one after another, each from an immediate of its own.
 * @param {any} scope
 * @param {Program[]} programs
 * @param {RuntimeHost} host
 * @param {string[]} lines Records that wait for the end of the running program.
 */
function runBatch(scope, programs, host, lines) {
  let next = 0;
  let isRunning = false;
  const flush = (/** @type {string} */ last) => host.print(lines.splice(0).concat(last).join("\n"));
  const startNext = () => {
    const index = next++;
    // A callback that comes after its program was over is still that program's.
    scope.checkedConsole = makeConsole(
      (text) => lines.push(record("log", index, text)),
      host.format,
    );
    isRunning = true;
    flush(record("begin"));
    startProgram(scope, programs[index], host.preload);
    watcher.start();
  };
  const watcher = new EndWatcher(scope, host, () => {
    if (!isRunning) return;
    isRunning = false;
    flush(record("end"));
    if (next < programs.length) host.immediate(startNext);
  });
  scope.process?.on?.("exit", () => flush(record("end")));
  host.immediate(startNext);
}

/**
 * @param {RuntimeJob} job
 * @param {Program[]} programs
 * @param {RuntimeHost} host
 * @param {boolean} isScript
 * @param {() => void} onEnd
 */
function runJob(job, programs, host, isScript, onEnd) {
  const { preload, print } = host;
  if (job.mode === "overlapped") return runOverlapped(globalThis, programs, host, job);
  /** @type {any} */
  const scope = preload.window?.() ?? globalThis;
  /** @type {string[]} */
  const lines = [];
  const emit = job.mode === "batch" ? (/** @type {string} */ line) => void lines.push(line) : print;
  const { clock } = preload;
  if (clock) host.driver = new ClockDriver(clock, job.clockSteps, emit);
  measureTimers(scope, clock ? () => clock.now() : host.now, emit);
  if (job.mode === "batch") return runBatch(scope, programs, host, lines);
  scope.checkedConsole = makeConsole((text) => print(record("log", 0, text)), host.format);
  print(record("begin", isScript));
  if (clock || job.tellsTheEnd) new EndWatcher(scope, host, onEnd).start();
  if (programs.length > 0) startProgram(scope, programs[0], preload);
}

/**
 * Node's console calls `process.nextTick`, and a preload's must not see the harness's records.
 * @param {any} scope
 * @returns {(text: string) => void}
 */
function printerOf(scope) {
  const { console, process } = scope;
  const log = console.log.bind(console);
  // The consoles of these are native, and in Bun the first read of nextTick has effects.
  if (!process || scope.Bun || scope.Deno) return log;
  const { nextTick } = process;
  return (text) => {
    const preloaded = process.nextTick;
    if (preloaded === nextTick) return log(text);
    Reflect.set(process, "nextTick", nextTick);
    log(text);
    Reflect.set(process, "nextTick", preloaded);
  };
}

/**
 * For a program that runs alone, this calls no scheduling API unless it has to: a first call can
 * change how an engine behaves.
 * @param {RuntimeJob} job
 * @param {((name: string) => any) | undefined} load
 * @param {() => any} loadPreload
 * @param {Program[]} programs None for one that follows the harness at the top level.
 * @param {unknown} topLevelThis
 */
function runInRuntime(job, load, loadPreload, programs, topLevelThis) {
  /** @type {any} */
  const scope = globalThis;
  // A shell's console may be missing, or write to a log. A window's `print` is for paper.
  const hasPrint = typeof scope.print === "function" && !scope.document;
  const print = hasPrint ? scope.print : printerOf(scope);
  const { setTimeout: realTimeout } = scope;
  const realImmediate = scope.setImmediate ?? realTimeout ?? ((/** @type {Function} */ f) => f());
  const realClock = scope.performance ?? Date;
  const now = realClock.now.bind(realClock);
  const isNode = load !== undefined && scope.process?.release?.name === "node";
  let onEnd = () => {};
  if (job.tellsTheEnd) scope.checkedEnd = new Promise((end) => (onEnd = () => end(undefined)));

  const start = (/** @type {Preload} */ preload) => {
    /** @type {RuntimeHost} */
    const host = {
      print,
      immediate: (callback) => realImmediate(callback),
      timeout: (callback, delay = 0) => realTimeout(callback, delay),
      // Node's own formatter is the check on ours.
      format: isNode ? (...values) => load("util").format(...values) : formatValues,
      now,
      preload,
    };
    runJob(job, programs, host, topLevelThis !== undefined, onEnd);
  };
  if (job.mode !== "probe" && !job.loadsLate) return start(loadPreload() ?? {});
  (async () => {
    if (job.mode === "probe") return (print(await probeRecord(scope, load, loadPreload)), onEnd());
    const preload = await settingsOf(loadPreload());
    realImmediate(() => start(preload));
  })();
}
