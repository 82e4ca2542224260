// A timer that is due before the loop's next wake-up moves that wake-up forward.
// @profile node
// @rule timer-not-late
setTimeout(() => console.log("long"), 400);
setTimeout(() => console.log("short"), 5);
// @expect short
// @expect long
