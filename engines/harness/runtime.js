// The harness for Node and its like. It stands at the top of the file that holds the program.
/* global record, PendingWork, measureTimers, probeRecord, makeConsole, formatValues, runOverlapped */
/* exported runInRuntime */

/**
 * @typedef {object} RuntimeJob
 * @property {"probe" | "alone" | "batch" | "overlapped"} mode
 * @property {string} preload A path, or empty.
 * @property {string} smallFile For overlapped programs to read, in place of the large one that holds them.
 * @property {number} mostRecords
 * @property {number} patience In milliseconds.
 */

/**
 * @typedef {object} RuntimeHost What the harness needs of the engine, as it was before the preload.
 * @property {(text: string) => void} print
 * @property {(callback: () => void) => void} immediate
 * @property {(callback: () => void, delay?: number) => any} timeout
 * @property {(...values: unknown[]) => string} format
 * @property {Preload["clock"]} clock
 */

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
      if (host.clock || this.pending.kinds.size === 0) this.checkSoon();
    });
    this.pending.watchTimers(scope);
    this.pending.watch(scope, "setImmediate", "clearImmediate", "immediate", false);
  }

  start() {
    this.quietTurns = 0;
    this.checkSoon();
  }

  // A fake clock is advanced from a timer, or its callbacks would cut into a batch of immediates.
  checkSoon() {
    if (this.isChecking) return;
    this.isChecking = true;
    const { clock, timeout, immediate } = this.host;
    if (clock) timeout(() => this.advance(clock));
    else immediate(() => this.check(false));
  }

  /** @param {NonNullable<Preload["clock"]>} clock */
  advance(clock) {
    const before = clock.now();
    if (this.quietTurns === 0) this.quietSince = before;
    const check = () => {
      const mayFire =
        clock.now() > before && clock.now() - this.quietSince < this.pending.longestDelay + 100;
      this.check(mayFire || this.quietTurns < 20);
    };
    /** @type {any} */
    const result = clock.advance();
    if (typeof result?.then === "function") result.then(check);
    else check();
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
 * Runs the programs one after another, each from an immediate of its own.
 * @param {any} scope
 * @param {((console: unknown) => void)[]} programs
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
    programs[index](scope.checkedConsole);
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
 * For a program that runs alone, this calls no scheduling API unless the clock is fake: a first
 * call can change how an engine behaves.
 * @param {RuntimeJob} job
 * @param {((name: string) => any) | undefined} load
 * @param {((console: unknown) => void)[]} programs For a batch. They are code and not strings, so
 *   that a transpiler in front of the engine sees them.
 * @param {unknown} topLevelThis
 */
function runInRuntime(job, load, programs, topLevelThis) {
  /** @type {any} */
  const scope = globalThis;
  const print = scope.console.log.bind(scope.console);
  const { setImmediate: realImmediate, setTimeout: realTimeout } = scope;
  const realClock = scope.performance ?? Date;
  const realNow = realClock.now.bind(realClock);
  const isNode = load !== undefined && scope.process?.release?.name === "node";

  if (job.preload !== "" && load === undefined) throw new Error("--preload needs require()");
  /** @type {() => Preload} */
  const runPreload = () => (job.preload !== "" && load?.(job.preload)) || {};
  if (job.mode === "probe") return print(probeRecord(scope, load, runPreload));

  const { clock } = runPreload();
  /** @type {RuntimeHost} */
  const host = {
    print,
    immediate: (callback) => realImmediate(callback),
    timeout: (callback, delay = 0) => realTimeout(callback, delay),
    // Node's own formatter is the check on ours.
    format: isNode ? (...values) => load("util").format(...values) : formatValues,
    clock,
  };
  if (job.mode === "overlapped") return runOverlapped(scope, programs, host, realNow, job);
  /** @type {string[]} */
  const lines = [];
  measureTimers(
    scope,
    clock ? () => clock.now() : realNow,
    job.mode === "batch" ? (line) => lines.push(line) : print,
  );
  if (job.mode === "batch") return runBatch(scope, programs, host, lines);
  scope.checkedConsole = makeConsole((text) => print(record("log", 0, text)), host.format);
  print(record("begin", topLevelThis !== undefined));
  if (clock) new EndWatcher(scope, host, () => {}).start();
}
