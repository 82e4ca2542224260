// Faults for a runtime, written from the documentation of its APIs. Each is the rule that it breaks,
// and a function that runs as a preload. `wrap` replaces a method with what `change` makes of it,
// and `disable` makes one method of an API's handles do nothing.

/** @typedef {(owner: any, name: string, change: (real: any) => (this: any, ...values: any[]) => unknown) => void} Wrap */

/** @type {Record<string, [string, (wrap: Wrap, disable: (api: string, method: string) => void) => void]>} */
module.exports = {
  "immediate-drops-arguments": [
    "callback-arguments",
    (wrap) => wrap(globalThis, "setImmediate", (real) => (f) => real(f)),
  ],
  "tick-passes-three-arguments": [
    "callback-arguments",
    (wrap) =>
      wrap(
        process,
        "nextTick",
        (real) =>
          (f, ...rest) =>
            real(f, ...rest.slice(0, 3)),
      ),
  ],
  "interval-passes-arguments-once": [
    "callback-arguments",
    (wrap) =>
      wrap(
        globalThis,
        "setInterval",
        (real) =>
          (f, delay, ...rest) =>
            real(() => f(...rest.splice(0)), delay),
      ),
  ],
  "clear-interval-spares-timeouts": [
    "node-clear-wins",
    (wrap) => {
      const intervals = new WeakSet();
      wrap(globalThis, "setInterval", (real) => (...values) => {
        const timer = real(...values);
        intervals.add(timer);
        return timer;
      });
      wrap(
        globalThis,
        "clearInterval",
        (real) => (timer) => (typeof timer !== "object" || intervals.has(timer)) && real(timer),
      );
    },
  ],
  "close-does-nothing": ["node-clear-wins", (_, disable) => disable("setTimeout", "close")],
  "refresh-does-not-revive": [
    "refresh",
    (wrap) =>
      wrap(globalThis, "setTimeout", (real) => (f, ...rest) => {
        let runs = 0;
        return real((/** @type {unknown[]} */ ...values) => runs++ === 0 && f(...values), ...rest);
      }),
  ],
  "ref-does-not-undo-unref": ["unref", (_, disable) => disable("setTimeout", "ref")],
  "intervals-ignore-unref": ["unref", (_, disable) => disable("setInterval", "unref")],
  "ticks-yield-at-depth-500": [
    "drain",
    (wrap) => {
      const immediate = setImmediate;
      let depth = 0;
      wrap(process, "nextTick", (real) => (f, ...rest) => {
        const own = depth + 1;
        (own > 500 ? immediate : real)(() => {
          depth = own % 501;
          try {
            f(...rest);
          } finally {
            depth = 0;
          }
        });
      });
    },
  ],
  "immediates-overflow-at-2048": [
    "exactly-once",
    (wrap) => {
      let waiting = 0;
      wrap(globalThis, "setImmediate", (real) => (f, ...rest) => {
        if (waiting++ === 0) queueMicrotask(() => (waiting = 0));
        return real(waiting > 2048 ? () => {} : f, ...rest);
      });
    },
  ],
  "race-prefers-the-last": [
    "combinators",
    (wrap) =>
      wrap(
        Promise,
        "race",
        (real) =>
          function (inputs) {
            return real.call(this, [...inputs].reverse());
          },
      ),
  ],
  "all-settled-loses-reasons": [
    "combinators",
    (wrap) =>
      wrap(
        Promise,
        "allSettled",
        () =>
          function (inputs) {
            return new this((/** @type {Function} */ resolve) => {
              const results = [...inputs];
              let left = results.length;
              if (left === 0) resolve(results);
              results.forEach((input, index) => {
                const note = (/** @type {string} */ status) => (/** @type {unknown} */ value) => {
                  results[index] = { status, value };
                  if (--left === 0) resolve(results);
                };
                this.resolve(input).then(note("fulfilled"), note("rejected"));
              });
            });
          },
      ),
  ],
  "any-lists-errors-as-they-come": [
    "combinators",
    (wrap) =>
      wrap(
        Promise,
        "any",
        () =>
          function (inputs) {
            return new this((/** @type {Function} */ resolve, /** @type {Function} */ reject) => {
              const all = [...inputs];
              /** @type {unknown[]} */
              const errors = [];
              if (all.length === 0) reject(new AggregateError(errors));
              for (const input of all)
                this.resolve(input).then(
                  resolve,
                  (/** @type {unknown} */ error) =>
                    errors.push(error) === all.length && reject(new AggregateError(errors)),
                );
            });
          },
      ),
  ],
  "finally-gets-the-value": [
    "finally-cost",
    (wrap) =>
      wrap(
        Promise.prototype,
        "finally",
        (real) =>
          function (f) {
            return real.call(this, typeof f === "function" ? () => f(undefined) : f);
          },
      ),
  ],
  "sleep-drops-its-value": [
    "callback-arguments",
    (wrap) =>
      wrap(
        require("timers/promises"),
        "setTimeout",
        (real) => (delay, _, options) => real(delay, undefined, options),
      ),
  ],
  "sleep-ignores-ref-false": [
    "unref",
    (wrap) =>
      wrap(
        require("timers/promises"),
        "setTimeout",
        (real) => (delay, value, options) => real(delay, value, { ...options, ref: true }),
      ),
  ],
  "once-is-removed-after-its-call": [
    "exactly-once",
    (wrap) =>
      wrap(
        require("events").prototype,
        "once",
        () =>
          function (event, f) {
            const listener = (/** @type {unknown[]} */ ...values) => {
              try {
                f.apply(this, values);
              } finally {
                this.off(event, listener);
              }
            };
            return this.on(event, Object.assign(listener, { listener: f }));
          },
      ),
  ],
  "abort-fires-each-time": [
    "abort-order",
    (wrap) =>
      wrap(
        AbortController.prototype,
        "abort",
        (real) =>
          function (reason) {
            return this.signal.aborted
              ? this.signal.dispatchEvent(new Event("abort"))
              : real.call(this, reason);
          },
      ),
  ],
  "abort-waits-for-a-job": [
    "abort-order",
    (wrap) =>
      wrap(
        AbortController.prototype,
        "abort",
        (real) =>
          function (reason) {
            queueMicrotask(() => real.call(this, reason));
          },
      ),
  ],
  "long-timers-coalesce": [
    "timer-not-late",
    (wrap) =>
      wrap(
        globalThis,
        "setTimeout",
        (real) =>
          (f, delay, ...rest) =>
            real(f, delay > 1000 && delay < 1e9 ? Math.ceil(delay / 1000) * 1000 : delay, ...rest),
      ),
  ],
};
