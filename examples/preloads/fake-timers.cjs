// loopcheck conform --preload fake-timers.cjs
const FakeTimers = require("@sinonjs/fake-timers");

// nextTick and queueMicrotask stay real: faked, they would wait for the clock.
const clock = FakeTimers.install({
  toFake: [
    "setTimeout",
    "clearTimeout",
    "setInterval",
    "clearInterval",
    "setImmediate",
    "clearImmediate",
  ],
});

module.exports = { clock: { now: () => clock.now, advance: () => clock.runAllAsync() } };
