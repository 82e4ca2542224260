// What the runtime and browser harnesses share. loopcheck joins these files into one scope.
/* exported PendingWork, measureTimers, makeConsole, formatValues, runAsScriptElement */

/**
 * A line of the harness's own, which no program's output is mistaken for.
 * @param {...unknown} fields
 * @returns {string}
 */
function record(...fields) {
  return "\x1e" + JSON.stringify(fields);
}

/**
 * What a program calls in place of `console`, so that nothing else that prints is taken for it.
 * @param {(text: string) => void} emit
 * @param {(...values: unknown[]) => string} format Used unless the one value is a string.
 */
function makeConsole(emit, format) {
  const log = (/** @type {unknown[]} */ ...values) => {
    const text =
      values.length === 1 && typeof values[0] === "string" ? values[0] : format(...values);
    // An unpaired surrogate is not valid in the JSON of a record.
    emit(text.replace(/[\ud800-\udfff]/gu, "\ufffd"));
  };
  return { log, info: log, debug: log, warn() {}, error() {} };
}

/**
 * The Console Standard's formatter. Objects come out as JSON, since their layout is not judged.
 * @param {...unknown} values
 * @returns {string}
 */
function formatValues(...values) {
  /** @type {(value: unknown) => string} */
  const show = (value) => {
    if (Object.is(value, -0)) return "-0";
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value);
    } catch {
      return "[circular]";
    }
  };
  if (typeof values[0] !== "string" || values.length < 2) return values.map(show).join(" ");
  const rest = values.slice(1);
  const filled = values[0].replace(/%([%sdifjoOc])/g, (whole, letter) => {
    if (letter === "%") return "%";
    if (rest.length === 0) return whole;
    const value = rest.shift();
    if (letter === "c") return "";
    if (letter === "j") return String(JSON.stringify(value));
    if (letter === "i") return show(Math.trunc(Number(value)));
    if (letter === "d" || letter === "f") return show(Number(value));
    return letter !== "s" && typeof value === "string" ? `'${value}'` : show(value);
  });
  return [filled, ...rest.map(show)].join(" ");
}

/**
 * @param {any} handle What setTimeout or its like returned.
 * @param {(refresh: () => void) => void} action
 */
function aroundRefresh(handle, action) {
  const refresh = handle?.refresh;
  if (typeof refresh !== "function") return;
  Reflect.set(handle, "refresh", () => {
    let result;
    action(() => (result = refresh.call(handle)));
    return result;
  });
}

/**
 * @param {any} window
 * @param {string} source
 */
function runAsScriptElement(window, source) {
  const script = window.document.createElement("script");
  script.textContent = source;
  window.document.body.appendChild(script);
}

/** The work that a program is still waiting for. */
class PendingWork {
  /** @param {() => void} onChange */
  constructor(onChange) {
    /** @type {Map<unknown, string>} */
    this.kinds = new Map();
    this.onChange = onChange;
    this.cancelled = new WeakSet();
    this.longestDelay = 0;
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
    const { cancelled } = this;
    const finish = (/** @type {unknown} */ handle) => this.remove(keyOf(handle));
    scope[start] = (/** @type {Function} */ callback, /** @type {unknown[]} */ ...rest) => {
      if (typeof callback !== "function") return startReally.call(scope, callback, ...rest);
      /** @type {unknown} */
      let handle = undefined;
      /** @type {(this: unknown, ...values: unknown[]) => unknown} */
      const counted = function (...values) {
        if (!repeats) finish(handle);
        return callback.apply(this, values);
      };
      handle = startReally.call(scope, counted, ...rest);
      const delay = kind === "timer" ? Number(rest[0]) : 0;
      if (delay > this.longestDelay && delay < 2 ** 31) this.longestDelay = delay;
      this.add(keyOf(handle), kind);
      aroundRefresh(handle, (refresh) => {
        refresh();
        if (!cancelled.has(Object(handle))) this.add(keyOf(handle), kind);
      });
      return handle;
    };
    if (typeof cancelReally !== "function") return;
    scope[cancel] = (/** @type {unknown} */ handle) => {
      cancelReally.call(scope, handle);
      cancelled.add(Object(handle));
      finish(handle);
    };
  }

  /** @param {any} scope */
  watchTimers(scope) {
    this.watch(scope, "setTimeout", "clearTimeout", "timer", false);
    this.watch(scope, "setInterval", "clearInterval", "timer", true);
  }

  /** @param {any} scope */
  watchFrames(scope) {
    this.watch(scope, "requestAnimationFrame", "cancelAnimationFrame", "frame", false);
    this.watch(scope, "requestIdleCallback", "cancelIdleCallback", "idle", false);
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
 * Reads the clock around each timer's start, before a refresh, and as its callback begins.
 * @param {any} scope
 * @param {() => number} now
 * @param {(line: string) => void} emit
 */
function measureTimers(scope, now, emit) {
  // Or a callback that gets no `this` would get the global object of the harness.
  "use strict";
  let started = 0;
  let nesting = 0;
  for (const name of ["setTimeout", "setInterval"]) {
    const startReally = scope[name];
    if (typeof startReally !== "function") continue;
    scope[name] = (/** @type {Function} */ callback, /** @type {unknown[]} */ ...rest) => {
      if (typeof callback !== "function") return startReally.call(scope, callback, ...rest);
      const id = started++;
      const outer = nesting;
      /** @type {(this: unknown, ...values: unknown[]) => unknown} */
      const measured = function (...values) {
        emit(record("fire", id, now()));
        nesting = outer + 1;
        try {
          return callback.apply(this, values);
        } finally {
          nesting = 0;
        }
      };
      const before = now();
      const handle = startReally.call(scope, measured, ...rest);
      const after = now();
      const delay = String(Number(rest[0]));
      emit(
        record("start", id, delay, before, after, name === "setInterval", outer, typeof rest[0]),
      );
      aroundRefresh(handle, (refresh) => {
        emit(record("refresh", id, now()));
        refresh();
      });
      return handle;
    };
  }
}
