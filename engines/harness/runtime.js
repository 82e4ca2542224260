// The harness for Node and its like. It stands at the top of the file that holds the program.
/* global record, PendingWork, measureTimers, probeRecord */
/* exported runInRuntime */

/**
 * @typedef {object} RuntimeJob
 * @property {"probe" | "alone" | "batch"} mode
 * @property {string} preload A path, or empty.
 * @property {string[]} sources For a batch.
 */

/**
 * Runs the programs one after another, each from an immediate of its own.
 * @param {any} scope
 * @param {string[]} sources
 * @param {{ print(text: string): void, defer(callback: () => void): void, advance(): unknown }} host
 * @param {string[]} lines
 */
function runBatch(scope, sources, host, lines) {
  let next = 0;
  let quietTurns = 0;
  let isChecking = false;

  // A program is over once nothing has been pending for two turns of the loop. The first lets the
  // last callback's microtasks start more work.
  const check = () => {
    isChecking = false;
    if (pending.kinds.size > 0) return void host.advance();
    if (++quietTurns < 2) return checkSoon();
    host.print(lines.splice(0).concat(record("end")).join("\n"));
    startNext();
  };
  const checkSoon = () => {
    if (!isChecking) host.defer(check);
    isChecking = true;
  };
  const startNext = () => {
    if (next === sources.length) return;
    quietTurns = 0;
    host.print(record("begin"));
    new Function(sources[next++])();
    checkSoon();
  };
  const pending = new PendingWork(() => {
    quietTurns = 0;
    if (pending.kinds.size === 0) checkSoon();
  });
  pending.watchTimers(scope);
  pending.watch(scope, "setImmediate", "clearImmediate", "immediate", false);
  scope.console.log = (/** @type {unknown[]} */ ...values) => lines.push(values.join(" "));
  host.defer(startNext);
}

/**
 * For a program that runs alone, this calls no scheduling API unless the clock is fake: a first
 * call can change how an engine behaves.
 * @param {RuntimeJob} job
 * @param {((name: string) => any) | undefined} load
 */
function runInRuntime(job, load) {
  /** @type {any} */
  const scope = globalThis;
  const print = scope.console.log.bind(scope.console);
  const { setImmediate: realImmediate, setTimeout: realTimeout } = scope;
  const realClock = scope.performance ?? Date;
  const realNow = realClock.now.bind(realClock);

  if (job.preload !== "" && load === undefined) throw new Error("--preload needs require()");
  /** @type {Preload} */
  const preload = (job.preload !== "" && load?.(job.preload)) || {};
  if (job.mode === "probe") return print(probeRecord(scope, load, preload));

  const { clock } = preload;
  /** @type {string[]} */
  const lines = [];
  measureTimers(
    scope,
    clock ? () => clock.now() : realNow,
    job.mode === "batch" ? (line) => lines.push(line) : print,
  );
  if (job.mode === "batch") {
    runBatch(
      scope,
      job.sources,
      { print, defer: (callback) => realImmediate(callback), advance: () => clock?.advance() },
      lines,
    );
  } else {
    print(record("begin"));
    if (clock) realTimeout(() => clock.advance(), 0);
  }
}
