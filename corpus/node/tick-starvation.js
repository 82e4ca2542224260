// Ticks that never end keep even microtasks from running.
// @profile node
// @rule drain
queueMicrotask(() => console.log("never"));
const again = () => process.nextTick(again);
again();
// @exit 3
