// A plain loop: tasks in order, a checkpoint after each, and timers by deadline with no clamp.
// @profile core
// @rule source-fifo
// @rule task-not-late
// @rule timer-pair
// @rule clear-wins
setTimeout(() => { console.log("timer"); clearTimeout(cleared); }, 64);
const cleared = setTimeout(() => console.log("cleared"), 64);
setImmediate(() => { console.log("task 1"); queueMicrotask(() => console.log("job")); });
setImmediate(() => console.log("task 2"));
// @expect task 1
// @expect job
// @expect task 2
// @expect timer
