// A short timer goes before a long one that was started after it.
// @profile node
// @rule node-timer-order
// @rule node-timer-pair
setTimeout(() => console.log("short"), 5);
setTimeout(() => console.log("middle"), 40);
setTimeout(() => console.log("long"), 80);
// @expect short
// @expect middle
// @expect long
