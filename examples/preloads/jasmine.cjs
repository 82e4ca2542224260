// loopcheck conform --preload jasmine.cjs
const jasmineCore = require("jasmine-core");

const clock = jasmineCore.jasmine.clock().install();
clock.mockDate(new Date(0));

module.exports = {
  clock: { synchronous: true, now: () => Date.now(), advanceBy: (ms) => clock.tick(ms) },
};
