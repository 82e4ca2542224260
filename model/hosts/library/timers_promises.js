// Node's timers/promises. With a signal, each promise costs as many jobs as in Node 20 and 26.

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @param {AbortSignal} signal */
const abortError = (signal) =>
  Object.assign(
    new Error(internal.engineText("The operation was aborted"), { cause: signal.reason }),
    {
      code: "ABORT_ERR",
      name: "AbortError",
    },
  );

/** @type {(delay: unknown, options: Options) => void} */
function check(delay, options) {
  if (delay !== undefined && typeof delay !== "number")
    internal.refuse("a delay that is not a number", "pass the delay first");
  if (
    typeof options !== "object" ||
    (options.signal !== undefined && !(options.signal instanceof AbortSignal))
  )
    internal.refuse(
      "this value for the options",
      "pass an object with `ref`, or with an AbortSignal",
    );
}

/** @type {(start: (resolve: Function) => any, clear: Function, options: Options) => Promise<unknown>} */
function promiseOf(start, clear, { signal, ref = true }) {
  if (signal?.aborted) return Promise.reject(abortError(signal));
  const { promise, resolve, reject } = Promise.withResolvers();
  const handle = start(resolve);
  if (!ref) handle.unref();
  if (!signal) return promise;
  const abort = () => {
    clear(handle);
    reject(abortError(signal));
  };
  signal.addEventListener("abort", abort);
  return promise
    .then()
    .finally(() => signal.removeEventListener("abort", abort))
    .then();
}

/** @type {(delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
members.setTimeout = function setTimeout(delay, value, options = {}) {
  check(delay, options);
  return promiseOf(
    (resolve) => internal.setTimeout(resolve, delay, value),
    internal.clearTimeout,
    options,
  );
};

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
members.setImmediate = function setImmediate(value, options = {}) {
  check(undefined, options);
  return promiseOf(
    (resolve) => internal.setImmediate(resolve, value),
    internal.clearImmediate,
    options,
  );
};

/** @type {(delay?: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
members.setInterval = async function* setInterval(delay, value, options = {}) {
  check(delay, options);
  const { signal, ref = true } = options;
  if (signal?.aborted) throw abortError(signal);
  let owed = 0;
  /** Set while the generator waits for a period to end. @type {Function | undefined} */
  let wake;
  /** @param {() => unknown} outcome */
  const wakeWith = (outcome) => void (wake?.(outcome()), (wake = undefined));
  const interval = internal.setInterval(() => (owed++, wakeWith(() => {})), delay);
  if (!ref) interval.unref();
  const abort = () => {
    internal.clearInterval(interval);
    wakeWith(() => Promise.reject(abortError(/** @type {AbortSignal} */ (signal))));
  };
  signal?.addEventListener("abort", abort);
  try {
    while (!signal?.aborted) {
      if (owed === 0) await new Promise((resolve) => (wake = resolve));
      for (; owed > 0; owed--) yield value;
    }
    throw abortError(signal);
  } finally {
    internal.clearInterval(interval);
    signal?.removeEventListener("abort", abort);
  }
};

members.scheduler = {
  /** @type {(delay?: number, options?: Options) => Promise<unknown>} */
  wait: (delay, options) => members.setTimeout(delay, undefined, options),
  yield: () => members.setImmediate(),
};
