// Microtasks that never end keep the timer from running.
// @profile browser
// @rule microtasks-before-macrotasks
setTimeout(() => console.log("never"), 0);
const again = () => queueMicrotask(again);
again();
console.log("script");
// @expect script
// @exit 3
