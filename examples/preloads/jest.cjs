// loopcheck conform --preload jest.cjs
const { ModernFakeTimers } = require("@jest/fake-timers");

// What jest.useFakeTimers() does. Faked, nextTick and queueMicrotask would wait for the clock.
const timers = new ModernFakeTimers({ global: globalThis, config: { fakeTimers: {} } });
timers.useFakeTimers({ now: 0, doNotFake: ["nextTick", "queueMicrotask"] });

module.exports = {
  clock: {
    synchronous: true,
    now: () => timers.now(),
    advance: () => timers.runAllTimers(),
    advanceBy: (ms) => timers.advanceTimersByTime(ms),
  },
};
