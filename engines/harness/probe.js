// Asks an engine what it is, what it has, and what a preload changes.
/* global record, settingsOf, isThenable, runAsScriptElement */
/* exported probeRecord */

/**
 * @param {() => unknown} find
 * @returns {any} Undefined if a step on the way is missing.
 */
function lookUp(find) {
  try {
    return find();
  } catch {
    return undefined;
  }
}

/**
 * Each API that programs use, by name. A member comes after its owner.
 * @param {any} scope
 * @param {((name: string) => any) | undefined} load
 * @returns {Map<string, unknown>}
 */
function currentApis(scope, load) {
  const timers = "setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate";
  const listeners = "addEventListener removeEventListener dispatchEvent";
  /** @type {(start: string, cancel: string) => unknown} */
  const handleOf = (start, cancel) => {
    const handle = scope[start](() => {}, 1);
    scope[cancel](handle);
    return Object.getPrototypeOf(handle);
  };
  /** @type {[string, () => unknown, string][]} */
  const owners = [
    ["", () => scope, `${timers} ${listeners} Promise queueMicrotask Date performance process`],
    ["", () => scope, "MessageChannel EventTarget MutationObserver postMessage fetch"],
    ["", () => scope, "requestAnimationFrame cancelAnimationFrame"],
    ["", () => scope, "requestIdleCallback cancelIdleCallback"],
    ["", () => scope, "AbortController AbortSignal scheduler"],
    ["Array.", () => scope.Array, "fromAsync"],
    ["AbortSignal.", () => scope.AbortSignal, "any timeout"],
    ["AbortController.prototype.", () => scope.AbortController.prototype, "abort"],
    ["scheduler.", () => scope.scheduler, "postTask yield"],
    ["events.prototype.", () => load?.("events").prototype, "on once emit"],
    ["Promise.", () => scope.Promise, "resolve reject all allSettled any race withResolvers try"],
    ["Promise.prototype.", () => scope.Promise.prototype, "then catch finally"],
    ["Date.", () => scope.Date, "now"],
    ["performance.", () => scope.performance, "now"],
    ["process.", () => scope.process, "nextTick on once off emit exit"],
    ["EventTarget.prototype.", () => scope.EventTarget.prototype, listeners],
    [
      "MessagePort.prototype.",
      () => scope.MessagePort.prototype,
      "postMessage start close on once",
    ],
    [
      "MutationObserver.prototype.",
      () => scope.MutationObserver.prototype,
      "observe takeRecords disconnect",
    ],
    ["setTimeout().", () => handleOf("setTimeout", "clearTimeout"), "ref unref refresh"],
    ["setImmediate().", () => handleOf("setImmediate", "clearImmediate"), "ref unref"],
    ["timers.", () => load?.("timers"), timers],
    ["timers/promises.", () => load?.("timers/promises"), "setTimeout setImmediate setInterval"],
    ["fs.", () => load?.("fs"), "readFile stat"],
    ["fs/promises.", () => load?.("fs/promises"), "readFile stat"],
    ["worker_threads.", () => load?.("worker_threads"), "MessageChannel"],
  ];
  const apis = new Map();
  for (const [prefix, find, members] of owners) {
    const owner = lookUp(find);
    for (const member of members.split(" ")) apis.set(prefix + member, owner?.[member]);
  }
  return apis;
}

/**
 * The features that this engine lacks an API for, each with the reason.
 * @param {any} scope
 * @param {((name: string) => any) | undefined} load
 * @returns {Record<string, string>}
 */
function missingFeatures(scope, load) {
  /** @param {string | symbol} method */
  const timerHas = (method) => {
    const timer = scope.setTimeout(() => {}, 1);
    scope.clearTimeout?.(timer);
    return timer[method];
  };
  const hasNativePromise = () => (async () => {})().constructor === Promise;
  const sleepTakesOptions = () => {
    let isRead = false;
    const read = { enumerable: true, get: () => void (isRead = true) };
    load?.("timers/promises").setTimeout(
      1,
      0,
      Object.defineProperties({}, { signal: read, ref: read }),
    );
    return isRead;
  };
  // An emulator may only pass on those of the runtime.
  const hasChannels = () => {
    const ofTheRuntime = lookUp(() => load?.("worker_threads").MessageChannel);
    return scope.document
      ? scope.MessageChannel !== ofTheRuntime && scope.MessageChannel
      : ofTheRuntime;
  };
  const listensToErrors = () => scope.document ?? scope.process.on;
  /** @type {[string, string, () => unknown][]} */
  const needs = [
    ["microtasks", "queueMicrotask", () => scope.queueMicrotask],
    ["async", "Promise that async functions use", hasNativePromise],
    ["finally", "Promise.prototype.finally", () => scope.Promise.prototype.finally],
    [
      "combinators",
      "Promise.any or allSettled",
      () => scope.Promise.any && scope.Promise.allSettled,
    ],
    ["with-resolvers", "Promise.withResolvers", () => scope.Promise.withResolvers],
    ["async-generators", "Promise that async functions use", hasNativePromise],
    ["top-level-await", "Promise that async functions use", hasNativePromise],
    ["promise-try", "Promise.try", () => scope.Promise.try],
    ["from-async", "Array.fromAsync", () => scope.Array.fromAsync],
    [
      "signals",
      "AbortSignal.any or timeout",
      () => scope.AbortSignal.any && scope.AbortSignal.timeout,
    ],
    ["exit-events", "process.exit", () => scope.process.on && scope.process.exit],
    ["emitters", "events module", () => load?.("events")],
    [
      "timer-handles",
      "close() or numbers on timers",
      () => timerHas("close") && timerHas(Symbol.toPrimitive),
    ],
    [
      "posted-tasks",
      "scheduler.postTask or yield",
      () => scope.scheduler.postTask && scope.scheduler.yield,
    ],
    ["timeouts", "setTimeout", () => scope.setTimeout],
    ["intervals", "setInterval", () => scope.setInterval],
    // An interval is generated with either way to stop it.
    ["intervals", "clearInterval", () => scope.clearInterval],
    ["intervals", "clearTimeout", () => scope.clearTimeout],
    ["clears", "clearTimeout", () => scope.clearTimeout],
    ["clears", "clearImmediate", () => !scope.setImmediate || scope.clearImmediate],
    [
      "clears",
      "cancelAnimationFrame",
      () => !scope.requestAnimationFrame || scope.cancelAnimationFrame,
    ],
    ["clears", "cancelIdleCallback", () => !scope.requestIdleCallback || scope.cancelIdleCallback],
    ["busy-waits", "performance.now", () => scope.performance.now],
    ["immediates", "setImmediate", () => scope.setImmediate],
    ["ticks", "process.nextTick", () => scope.process.nextTick],
    ["unref", "unref() on timers", () => timerHas("unref")],
    [
      "unref",
      "unref() on immediates",
      () => !scope.setImmediate || scope.setImmediate(() => {}).unref,
    ],
    ["refresh", "refresh() on timers", () => timerHas("refresh")],
    ["io", "fs module", () => load?.("fs").promises],
    ["timers-promises", "timers/promises module", () => load?.("timers/promises").scheduler],
    ["ports", "MessageChannel", () => scope.setTimeout && hasChannels()],
    ["sleep-options", "options in the setTimeout of timers/promises", sleepTakesOptions],
    ["events", "EventTarget", () => scope.EventTarget && scope.Event],
    ["throws", "process.on", listensToErrors],
    ["unhandled-rejections", "process.on", listensToErrors],
    ["window-messages", "postMessage", () => scope.postMessage],
    ["fetch", "fetch", () => scope.fetch],
    ["frames", "requestAnimationFrame", () => scope.requestAnimationFrame],
    ["idle", "requestIdleCallback", () => scope.requestIdleCallback],
    ["mutations", "MutationObserver", () => scope.MutationObserver],
  ];
  /** @type {Record<string, string>} */
  const missing = {};
  for (const [feature, api, find] of needs) {
    if (!lookUp(find)) missing[feature] = missing[feature] ?? "no " + api;
  }
  return missing;
}

/**
 * A preload with handles of its own keeps its own timers, in no order with those of the engine.
 * @param {string[]} replaced
 * @returns {Record<string, string>} The features that would mix the two, each with the reason.
 */
function featuresOnOtherTimers(replaced) {
  if (!replaced.includes("setTimeout().ref")) return {};
  const reason = "these do not use the preload's timers";
  const replacesAny = (/** @type {string} */ start) =>
    replaced.some((name) => name.startsWith(start));
  return {
    ...(!replacesAny("timers/promises.") && { "timers-promises": reason }),
    ...(!replacesAny("timers/promises.setInterval") && { "inner-timers": reason }),
  };
}

/**
 * @param {any} scope
 * @returns {string[]} The name and the version, or nothing for a runtime that we do not know.
 */
function identify(scope) {
  if (scope.Bun) return ["bun", scope.Bun.version];
  if (scope.Deno) return ["deno", scope.Deno.version.deno];
  return scope.process?.versions?.node ? ["node", scope.process.version] : [];
}

/**
 * Throws unless the clock runs the timers that programs set.
 * @param {any} scope
 * @param {Preload} preload
 * @param {Clock} clock
 */
async function checkClock(scope, preload, clock) {
  if (typeof clock.now !== "function" || typeof (clock.advance ?? clock.advanceBy) !== "function")
    throw "its clock needs now(), and advance() or advanceBy(ms)";
  let hasFired = false;
  let isAdvancing = false;
  const run = () => void scope.setTimeout(() => (hasFired ||= isAdvancing), 5);
  if (preload.wrap) preload.wrap(run);
  else run();
  for (let tries = 0; tries < 30 && !hasFired; tries++) {
    isAdvancing = true;
    await (clock.advanceBy ? clock.advanceBy(5) : clock.advance?.());
    isAdvancing = false;
  }
  if (!hasFired) throw "its clock is not installed: advancing it runs no timer of setTimeout's";
}

/**
 * @param {Preload} preload
 * @returns {any} The window, or undefined if the preload makes none.
 */
function openWindow(preload) {
  if (preload.window === undefined) return undefined;
  if (typeof preload.window !== "function")
    throw "its `window` has to be a function that makes one";
  /** @type {any} */
  const window = preload.window();
  runAsScriptElement(window, "window.ranAScript = true;");
  if (!window.ranAScript) throw "its window does not run script elements";
  return window;
}

/**
 * @param {any} runtimeScope
 * @param {((name: string) => any) | undefined} load
 * @param {() => any} loadPreload
 * @returns {Promise<object>}
 */
async function probe(runtimeScope, load, loadPreload) {
  const runtime = identify(runtimeScope);
  // Looking loads modules, and in Bun one of those replaces methods of MessagePort.
  currentApis(runtimeScope, load);
  const before = currentApis(runtimeScope, load);
  const loading = loadPreload();
  const preload = await settingsOf(loading);
  const changed = [...currentApis(runtimeScope, load)].filter(
    ([name, api]) => api !== before.get(name),
  );
  const names = changed.map(([name]) => name);
  const scope = openWindow(preload) ?? runtimeScope;
  const { clock } = preload;
  if (clock && scope === runtimeScope && !names.includes("setTimeout"))
    throw "its clock is not installed: setTimeout is still the engine's";
  if (clock) await checkClock(scope, preload, clock);
  return {
    runtime,
    replaced: names.filter((name) => !/^\w+\W/.test(name) || !names.includes(name.split(/\W/)[0])),
    missing: { ...featuresOnOtherTimers(names), ...missingFeatures(scope, load) },
    without: preload.without ?? [],
    waive: preload.waive ?? [],
    clock: clock && {
      synchronous: !!clock.synchronous,
      whole: !!clock.advance,
      partial: !!clock.advanceBy,
    },
    hasRequire: load !== undefined,
    hasDocument: !!scope.document,
    hasWindows: scope !== runtimeScope,
    wraps: typeof preload.wrap === "function",
    loadsLate: isThenable(loading) || loading?.[Symbol.toStringTag] === "Module",
  };
}

/**
 * @param {Parameters<typeof probe>} values
 * @returns {Promise<string>}
 */
async function probeRecord(...values) {
  try {
    return record("probe", await probe(...values));
  } catch (error) {
    return record("probe", { error: String(error) });
  }
}
