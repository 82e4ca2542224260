// Equal timers fire in the order they were set.
// @profile browser
// @rule timer-pair
setTimeout(() => console.log("north"), 10);
setTimeout(() => console.log("east"), 10);
setTimeout(() => console.log("south"), 10);
setTimeout(() => console.log("west"), 10);
// @expect north
// @expect east
// @expect south
// @expect west
