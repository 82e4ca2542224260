// The state of a run at one step. The three scripts of the page are joined into one scope.
/* exported stateAt */

/**
 * @typedef {object} TraceEvent
 * @property {number} at Its index in the whole trace.
 * @property {string} kind
 * @property {number} work
 * @property {number} line 0 if it has none.
 * @property {number} time In milliseconds.
 * @property {string} text
 * @property {string} [value] What was logged, called or listened for.
 * @property {number} [id] Of a listener or a promise.
 * @property {string} [rule] Why this work is next.
 * @property {{ rule: string, others: string[] }} [free] What a real engine may run in its place.
 * @property {[number, number][]} [deadlines] Timers that start a wait, each with its deadline.
 * @property {number[]} [closes] The work that will report the end of these ports.
 * @property {number[]} [drops] Messages that will never arrive.
 * @property {[number, string][]} [scope] The running function's captured bindings, with their values.
 *
 * @typedef {{ source: string, phase: string, api: string, label: string, repeats: boolean, cause?: number }} Work
 * @typedef {{ name: string, closures: Record<string, number[]> }} Binding With when each closure was made.
 *
 * @typedef {object} Parting
 * @property {string} name
 * @property {boolean} replaysActual
 * @property {string | null} rule
 * @property {string} summary
 * @property {string[]} expected
 * @property {string[]} actual
 * @property {number} row
 * @property {number} at
 *
 * @typedef {object} Run
 * @property {string} title
 * @property {string} profile
 * @property {[string, string][]} queues The sources whose work waits in a queue, each with its name.
 * @property {string[]} source
 * @property {TraceEvent[]} events
 * @property {number} first The events before it only set the scene, and are no steps.
 * @property {number} skipped How many events are left out before that one, and `cut` after the last.
 * @property {number} cut
 * @property {Record<number, Work>} works
 * @property {Record<number, { name: string, outcome: string }>} promises
 * @property {Record<number, Binding>} bindings
 * @property {Record<string, string>} rules
 * @property {string} ending Why the run did not finish, if it did not.
 * @property {Parting} [parting]
 *
 * @typedef {{ state: string, reactions: Set<number> }} PromiseState
 */

/**
 * @param {Run} run
 * @param {number} step An index into its events.
 */
function stateAt(run, step) {
  const state = {
    /** @type {string[]} */ stack: [],
    /** @type {{ text: string, isError: boolean }[]} */ output: [],
    /** Work that waits, oldest first. A timer has its deadline, or Infinity until that is known. */
    waiting: /** @type {Map<number, number | undefined>} */ (new Map()),
    /** @type {Map<number, PromiseState>} */ promises: new Map(),
    /** @type {Map<number, string>} */ listeners: new Map(),
  };
  const { waiting, promises } = state;
  const cancelled = new Set();
  /** @type {Map<number, PromiseState | undefined>} */
  const awaited = new Map();
  for (const event of run.events.slice(0, step + 1)) {
    const { kind, work, value = "", id = 0 } = event;
    if (kind === "cancel") cancelled.add(work);
    if (kind === "begin" || kind === "cancel") waiting.delete(work);
    if (kind === "enqueue") {
      waiting.set(work, undefined);
      awaited.get(work)?.reactions.delete(work);
    }
    // An interval that has restarted itself keeps that deadline.
    const startsAgain =
      kind === "refresh" || (kind === "end" && run.works[work].repeats && !waiting.has(work));
    if (startsAgain && !cancelled.has(work)) waiting.set(work, Infinity);
    for (const [timer, due] of event.deadlines ?? []) {
      waiting.delete(timer);
      if (!cancelled.has(timer)) waiting.set(timer, due);
    }
    for (const report of event.closes ?? []) waiting.set(report, undefined);
    for (const message of event.drops ?? []) waiting.delete(message);

    if (kind === "make") promises.set(id, { state: "pending", reactions: new Set() });
    if (kind === "attach") awaited.set(work, promises.get(id)).get(work)?.reactions.add(work);
    if (kind === "fulfill" || kind === "reject")
      Object.assign(promises.get(id) ?? {}, { state: kind + "ed" });

    if (kind === "call") state.stack.unshift(value);
    if (kind === "return" || kind === "suspend" || kind === "unwind") state.stack.shift();
    if (kind === "log" || kind === "warn")
      state.output.push({ text: value, isError: kind === "warn" });
    if (kind === "listen") state.listeners.set(id, value);
    if (kind === "unlisten") state.listeners.delete(id);
  }
  return state;
}
