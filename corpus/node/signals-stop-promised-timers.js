// Signals in timers/promises, its interval and its scheduler.
// @profile node
// @rule abort-order
const { setTimeout: sleep, setImmediate: turn, setInterval: every, scheduler } = require("timers/promises");
const rounds = (count) => { for (let chain = Promise.resolve(), round = 1; round <= count; round++) chain = chain.then(() => console.log("round", round)); };
(async () => {
  const controller = new AbortController();
  AbortSignal.any([controller.signal]).addEventListener("abort", () => console.log("dependent"));
  controller.signal.addEventListener("abort", () => console.log("source"));
  const { signal } = controller;
  sleep(1000, 0, { signal }).catch((error) => console.log("sleep", error.name, error.cause));
  turn(0, { signal }).catch((error) => console.log("turn", error.code));
  controller.abort("enough");
  sleep(1000, 0, { signal }).catch(() => console.log("already aborted"));
  rounds(5);
  await scheduler.yield();
  await scheduler.wait(1);
  const stopper = new AbortController();
  try {
    for await (const beat of every(2, "beat", { signal: stopper.signal })) {
      console.log(beat);
      stopper.abort();
    }
  } catch (error) {
    console.log("interval", error.name);
  }
})();
// @expect source
// @expect dependent
// @expect already aborted
// @expect round 1
// @expect round 2
// @expect round 3
// @expect round 4
// @expect round 5
// @expect sleep AbortError enough
// @expect turn ABORT_ERR
// @expect beat
// @expect interval AbortError
