// loopcheck conform --preload sinon.cjs
const clock = require("sinon").useFakeTimers({ toNotFake: ["nextTick", "queueMicrotask"] });

module.exports = {
  clock: {
    synchronous: true,
    now: () => clock.now,
    advance: () => clock.next(),
    advanceBy: (ms) => clock.tick(ms),
  },
};
