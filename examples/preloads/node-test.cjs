// loopcheck conform --preload node-test.cjs
const { timers } = require("node:test").mock;

timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });

// A longer tick would show each callback the time at which it ends.
const advanceBy = (ms) => Array.from({ length: ms }, () => timers.tick(1));

module.exports = { clock: { synchronous: true, now: () => Date.now(), advanceBy } };
