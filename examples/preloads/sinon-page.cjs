// loopcheck conform --profile browser --preload sinon-page.cjs
// A page has these for sinon to replace, and Node has not.
for (const name of ["AnimationFrame", "IdleCallback"])
  globalThis["request" + name] = globalThis["cancel" + name] = () => {};

const clock = require("sinon").useFakeTimers({ toNotFake: ["nextTick", "queueMicrotask"] });

module.exports = { clock: { now: () => clock.now, advance: () => clock.nextAsync() } };
