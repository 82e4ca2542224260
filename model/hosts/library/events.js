// Node's EventEmitter, and events.once.

/** @typedef {{ listener: Function, once: boolean, isSpent?: boolean }} Entry */

/** Kept apart, since an emitter need not have run the constructor. @type {WeakMap<object, Map<unknown, Entry[]>>} */
const tables = new WeakMap();

/** @type {(emitter: object) => Map<unknown, Entry[]>} */
const tableOf = (emitter) =>
  tables.get(emitter) ?? (tables.set(emitter, new Map()), tableOf(emitter));

/** @type {(emitter: object, event: unknown) => Entry[]} */
const entriesOf = (emitter, event) => tableOf(emitter).get(event) ?? [];

/** @type {(emitter: any, event: unknown, entry: Entry, goesFirst: boolean) => unknown} */
function add(emitter, event, entry, goesFirst) {
  internal.requireCallback(entry.listener);
  if (tableOf(emitter).has("newListener")) emitter.emit("newListener", event, entry.listener);
  const entries = entriesOf(emitter, event);
  tableOf(emitter).set(event, entries);
  if (goesFirst) entries.unshift(entry);
  else entries.push(entry);
  return emitter;
}

/** @type {(emitter: any, event: unknown, matches: (entry: Entry) => boolean) => unknown} */
function removeLast(emitter, event, matches) {
  const entries = entriesOf(emitter, event);
  const index = entries.findLastIndex(matches);
  if (index < 0) return emitter;
  const [{ listener }] = entries.splice(index, 1);
  if (entries.length === 0) tableOf(emitter).delete(event);
  if (tableOf(emitter).has("removeListener")) emitter.emit("removeListener", event, listener);
  return emitter;
}

/** @param {{ captureRejections?: boolean }} [options] */
function EventEmitter(options) {
  if (options?.captureRejections) internal.refuse("`captureRejections`", "catch in the listener");
}

/** @type {Methods} */
const methods = {
  on(event, listener) {
    return add(this, event, { listener, once: false }, false);
  },
  once(event, listener) {
    return add(this, event, { listener, once: true }, false);
  },
  prependListener(event, listener) {
    return add(this, event, { listener, once: false }, true);
  },
  prependOnceListener(event, listener) {
    return add(this, event, { listener, once: true }, true);
  },
  off(event, listener) {
    internal.requireCallback(listener);
    return removeLast(this, event, (entry) => entry.listener === listener);
  },
  removeAllListeners(...events) {
    for (const event of events.length > 0 ? [events[0]] : this.eventNames()) {
      while (tableOf(this).has(event)) removeLast(this, event, () => true);
    }
    return this;
  },
  emit(event, ...values) {
    const entries = [...entriesOf(this, event)];
    if (entries.length === 0 && event === "error") {
      if (values[0] instanceof Error) throw values[0];
      throw Object.assign(new Error(internal.engineText("Unhandled error.")), {
        code: "ERR_UNHANDLED_ERROR",
        context: values[0],
      });
    }
    for (const entry of entries) {
      if (entry.isSpent) continue;
      entry.isSpent = entry.once;
      if (entry.once) removeLast(this, event, (other) => other === entry);
      entry.listener.apply(this, values);
    }
    return entries.length > 0;
  },
  listeners(event) {
    return entriesOf(this, event).map((entry) => entry.listener);
  },
  listenerCount(event) {
    return entriesOf(this, event).length;
  },
  eventNames() {
    return [...tableOf(this).keys()];
  },
  setMaxListeners() {
    return this;
  },
};

/** @type {(source: any, event: string, options?: { signal?: AbortSignal }) => Promise<unknown[]>} */
async function once(source, event, { signal } = {}) {
  const abortError = () =>
    Object.assign(
      new Error(internal.engineText("The operation was aborted"), { cause: signal?.reason }),
      {
        code: "ABORT_ERR",
        name: "AbortError",
      },
    );
  if (signal?.aborted) throw abortError();
  return new Promise((resolve, reject) => {
    /** @type {(() => void)[]} */
    const removals = [];
    /** @type {(target: any, type: string, settle: (values: unknown[]) => void) => void} */
    const listen = (target, type, settle) => {
      const isEmitter = typeof target.on === "function";
      /** @param {unknown[]} values */
      const listener = (...values) => (removals.forEach((remove) => remove()), settle(values));
      target[isEmitter ? "on" : "addEventListener"](type, listener);
      removals.push(() => target[isEmitter ? "off" : "removeEventListener"](type, listener));
    };
    listen(source, event, resolve);
    if (event !== "error" && source instanceof EventEmitter)
      listen(source, "error", ([error]) => reject(error));
    if (signal) listen(signal, "abort", () => reject(abortError()));
  });
}

Object.assign(EventEmitter.prototype, methods, {
  addListener: methods.on,
  removeListener: methods.off,
});
internal.opaque(EventEmitter.prototype);
internal.lack(EventEmitter.prototype, "getMaxListeners", "rawListeners", "_events", "_eventsCount");
internal.lack(
  EventEmitter,
  "on",
  "addAbortListener",
  "captureRejections",
  "defaultMaxListeners",
  "errorMonitor",
);
internal.lack(
  EventEmitter,
  "EventEmitterAsyncResource",
  "getEventListeners",
  "listenerCount",
  "setMaxListeners",
);
members.events = Object.assign(EventEmitter, { EventEmitter, once });
