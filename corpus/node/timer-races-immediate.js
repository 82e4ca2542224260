// The pinned clock has not reached 1 ms when the loop starts. A real one often has.
// @profile node
// @rule entry-race
// @rule timer-clock
setTimeout(() => console.log("timer"), 0);
setImmediate(() => console.log("immediate"));
// @expect immediate
// @expect timer
