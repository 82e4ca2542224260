// Runs many programs at once on one loop, so that their waits overlap. Each gets its own console,
// timers and process, or a window of its own, and its records are printed when the process ends.
/* global record, measureTimers, makeConsole, startProgram */
/* exported runOverlapped */

/**
 * @typedef {object} Member
 * @property {string[]} lines
 * @property {{ event: string, listener: Function }[]} listeners For the events of the process.
 */

/**
 * @param {any} scope
 * @param {Program[]} programs
 * @param {RuntimeHost} host
 * @param {RuntimeJob} job
 */
function runOverlapped(scope, programs, host, job) {
  const { process } = scope;
  /** @type {Member[]} */
  const members = [];
  /** An error is taken to be that of the program that last did something. @type {Member} */
  let current;
  /** @type {WeakMap<object, Member>} */
  const rejectedBy = new WeakMap();
  let records = 0;

  /** @type {(event: string, values: any[]) => void} */
  const deliver = (event, values) => {
    if (event === "unhandledRejection") rejectedBy.set(values[1], current);
    const member = (event === "rejectionHandled" && rejectedBy.get(values[0])) || current;
    const listeners = member.listeners.filter((entry) => entry.event === event);
    if (listeners.length === 0) member.lines.push(record("stray"));
    for (const { listener } of listeners) listener(...values);
  };

  /** @param {Program} program */
  const start = (program) => {
    /** @type {Member} */
    const member = (current = { lines: [record("begin", false, true)], listeners: [] });
    members.push(member);
    const emit = (/** @type {string} */ line) => {
      current = member;
      member.lines.push(line);
      if (++records > job.mostRecords) process.exit(1);
    };
    /** @type {any} */
    const own = host.preload.window?.() ?? {
      setTimeout: (/** @type {unknown[]} */ ...values) => scope.setTimeout(...values),
      setInterval: (/** @type {unknown[]} */ ...values) => scope.setInterval(...values),
    };
    measureTimers(own, host.now, emit);
    /** @type {(event: string, listener: Function) => void} */
    const on = (event, listener) => void member.listeners.push({ event, listener });
    const nextTick = (/** @type {unknown[]} */ ...values) => process.nextTick(...values);
    own.checkedConsole = makeConsole((text) => emit(record("log", -1, text)), host.format);
    const ownProcess = { nextTick, on, addListener: on };
    startProgram(
      own,
      program,
      host.preload,
      own.setTimeout,
      own.setInterval,
      ownProcess,
      job.smallFile,
    );
  };

  // One in each turn of the loop, each from a task of its own.
  const startNext = () => {
    if (members.length + 1 < programs.length) host.immediate(startNext);
    start(programs[members.length]);
  };
  for (const event of ["uncaughtException", "unhandledRejection", "rejectionHandled"])
    process.on(event, (/** @type {unknown[]} */ ...values) => deliver(event, values));
  // A process that something keeps alive would otherwise be killed, and its records lost.
  let recordsBefore = -1;
  const watch = () => {
    if (records === recordsBefore) process.exit(1);
    recordsBefore = records;
    host.timeout(watch, job.silence).unref();
  };
  watch();
  process.on("exit", () => {
    if (records <= job.mostRecords)
      host.print(members.flatMap(({ lines }) => [...lines, record("end")]).join("\n"));
  });
  host.print(record("ready"));
  host.immediate(startNext);
}
