// loopcheck conform --preload zone-fake-async.cjs
/* global Zone */
require("zone.js/node");
require("zone.js/plugins/fake-async-test");

// What Angular's fakeAsync does. The zone keeps its own microtasks, and runs them as time passes.
const spec = new Zone.FakeAsyncTestZoneSpec("loopcheck");
const zone = Zone.current.fork(spec);

module.exports = {
  wrap: (run) => zone.run(() => (run(), spec.flushMicrotasks())),
  clock: { now: () => spec.getFakeSystemTime(), advanceBy: (ms) => zone.run(() => spec.tick(ms)) },
  without: ["ticks", "microtasks"],
};
