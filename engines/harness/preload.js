// What a preload exports, and how its fake clock is driven.
/* global record */
/* exported settingsOf, isThenable, ClockDriver */

/** @typedef {import("../../packaging/npm/index").Preload} Preload */
/** @typedef {import("../../packaging/npm/index").Clock} Clock */

/**
 * @param {any} value
 * @returns {boolean}
 */
function isThenable(value) {
  return typeof value?.then === "function";
}

/**
 * Waits for the module, and then for its default export.
 * @param {any} loading What `require` or `import` gave.
 * @returns {Promise<Preload>}
 */
async function settingsOf(loading) {
  const exported = (await loading) ?? {};
  return exported[Symbol.toStringTag] === "Module"
    ? { ...exported, ...(await exported.default) }
    : exported;
}

/** Moves a fake clock in the same steps for each program, so that a failure can be repeated. */
class ClockDriver {
  /**
   * @param {Clock} clock
   * @param {number[]} steps Milliseconds for `advanceBy`, or 0 for `advance`.
   * @param {(line: string) => void} emit
   */
  constructor(clock, steps, emit) {
    this.clock = clock;
    this.steps = steps;
    this.emit = emit;
    this.taken = 0;
    /** Where the partial advances so far should have led. @type {number | undefined} */
    this.target = undefined;
  }

  restart() {
    this.taken = 0;
    this.target = undefined;
  }

  /** @param {() => void} then Called once the clock is done. */
  step(then) {
    const { clock } = this;
    const millis = this.steps[this.taken++ % this.steps.length];
    this.target = millis > 0 ? (this.target ?? clock.now()) + millis : undefined;
    if (millis > 0) this.emit(record("advance", this.target));
    const finish = () => {
      if (millis > 0) this.emit(record("advanced"));
      then();
    };
    /** @type {any} */
    const result = millis > 0 ? clock.advanceBy?.(millis) : clock.advance?.();
    if (isThenable(result)) result.then(finish);
    else finish();
  }
}
