// What the runtime and browser harnesses share. loopcheck joins these files into one scope.
/* exported PendingWork, measureTimers, probeRecord */

/**
 * @typedef {object} Preload What a --preload script may export.
 * @property {{ now(): number, advance(): unknown }} [clock] A fake clock.
 * @property {string[]} [without] Features not to generate.
 */

/**
 * A line of the harness's own, which no program's output is mistaken for.
 * @param {...unknown} fields
 * @returns {string}
 */
function record(...fields) {
  return "\x1e" + JSON.stringify(fields);
}

/** The work that a program is still waiting for. */
class PendingWork {
  /** @param {() => void} onChange */
  constructor(onChange) {
    /** @type {Map<unknown, string>} */
    this.kinds = new Map();
    this.onChange = onChange;
  }

  /**
   * Wraps a pair of scheduling functions, so that what they start and cancel is counted.
   * @param {any} scope
   * @param {string} start
   * @param {string} cancel
   * @param {string} kind Handles of different kinds may be equal.
   * @param {boolean} repeats
   */
  watch(scope, start, cancel, kind, repeats) {
    const [startReally, cancelReally] = [scope[start], scope[cancel]];
    if (typeof startReally !== "function") return;
    const keyOf = (/** @type {unknown} */ handle) =>
      typeof handle === "number" ? kind + handle : handle;
    const finish = (/** @type {unknown} */ handle) => this.remove(keyOf(handle));
    scope[start] = (/** @type {Function} */ callback, /** @type {unknown[]} */ ...rest) => {
      /** @type {unknown} */
      let handle = undefined;
      /** @type {(this: unknown, ...values: unknown[]) => unknown} */
      const counted = function (...values) {
        if (!repeats) finish(handle);
        return callback.apply(this, values);
      };
      handle = startReally.call(scope, counted, ...rest);
      this.add(keyOf(handle), kind);
      return handle;
    };
    scope[cancel] = (/** @type {unknown} */ handle) => {
      cancelReally.call(scope, handle);
      finish(handle);
    };
  }

  /** @param {any} scope */
  watchTimers(scope) {
    this.watch(scope, "setTimeout", "clearTimeout", "timer", false);
    this.watch(scope, "setInterval", "clearInterval", "timer", true);
  }

  /**
   * @param {unknown} key
   * @param {string} kind
   */
  add(key, kind) {
    this.kinds.set(key, kind);
    this.onChange();
  }

  /** @param {unknown} key */
  remove(key) {
    if (this.kinds.delete(key)) this.onChange();
  }
}

/**
 * Reads the clock around each timer's start, and as its callback begins.
 * @param {any} scope
 * @param {() => number} now
 * @param {(line: string) => void} emit
 */
function measureTimers(scope, now, emit) {
  let started = 0;
  for (const name of ["setTimeout", "setInterval"]) {
    const startReally = scope[name];
    if (typeof startReally !== "function") continue;
    scope[name] = (/** @type {Function} */ callback, /** @type {unknown[]} */ ...rest) => {
      const id = started++;
      /** @type {(this: unknown, ...values: unknown[]) => unknown} */
      const measured = function (...values) {
        emit(record("fire", id, now()));
        return callback.apply(this, values);
      };
      const before = now();
      const handle = startReally.call(scope, measured, ...rest);
      const after = now();
      emit(record("start", id, String(Number(rest[0])), before, after, name === "setInterval"));
      return handle;
    };
  }
}

/**
 * The features that this engine lacks an API for, each with the reason.
 * @param {any} scope
 * @param {((name: string) => any) | undefined} load
 * @returns {Record<string, string>}
 */
function missingFeatures(scope, load) {
  /** @param {string} method */
  const timerHas = (method) => {
    const timer = scope.setTimeout(() => {}, 1);
    scope.clearTimeout(timer);
    return timer[method];
  };
  const listensToErrors = () => scope.document ?? scope.process.on;
  /** @type {[string, string, () => unknown][]} */
  const needs = [
    ["microtasks", "queueMicrotask", () => scope.queueMicrotask],
    ["async", "Promise that async functions use", () => (async () => {})().constructor === Promise],
    ["finally", "Promise.prototype.finally", () => scope.Promise.prototype.finally],
    [
      "combinators",
      "Promise.any or allSettled",
      () => scope.Promise.any && scope.Promise.allSettled,
    ],
    ["with-resolvers", "Promise.withResolvers", () => scope.Promise.withResolvers],
    ["timeouts", "setTimeout", () => scope.setTimeout],
    ["intervals", "setInterval", () => scope.setInterval],
    ["busy-waits", "performance.now", () => scope.performance.now],
    ["immediates", "setImmediate", () => scope.setImmediate],
    ["ticks", "process.nextTick", () => scope.process.nextTick],
    ["unref", "unref() on timers", () => timerHas("unref")],
    ["refresh", "refresh() on timers", () => timerHas("refresh")],
    ["io", "fs module", () => load?.("fs").promises],
    ["timers-promises", "timers/promises module", () => load?.("timers/promises")],
    [
      "ports",
      "MessageChannel",
      () => (scope.document ? scope : load?.("worker_threads"))?.MessageChannel && scope.setTimeout,
    ],
    ["events", "EventTarget", () => scope.EventTarget],
    ["throws", "process.on", listensToErrors],
    ["unhandled-rejections", "process.on", listensToErrors],
    ["fetch", "fetch", () => scope.fetch],
    ["frames", "requestAnimationFrame", () => scope.requestAnimationFrame],
    ["idle", "requestIdleCallback", () => scope.requestIdleCallback],
    ["mutations", "MutationObserver", () => scope.MutationObserver],
  ];
  /** @type {Record<string, string>} */
  const missing = {};
  for (const [feature, api, find] of needs) {
    let found;
    try {
      found = find();
    } catch {
      found = false;
    }
    if (!found) missing[feature] = "no " + api;
  }
  return missing;
}

/**
 * @param {any} scope
 * @param {((name: string) => any) | undefined} load
 * @param {Preload} preload
 * @returns {string}
 */
function probeRecord(scope, load, preload) {
  const missing = missingFeatures(scope, load);
  for (const feature of preload.without ?? []) missing[feature] = "left out by the preload";
  return record("probe", { missing, fakeClock: preload.clock !== undefined });
}
