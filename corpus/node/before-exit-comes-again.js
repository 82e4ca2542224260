// Work that beforeExit starts keeps the process alive, and the event comes again after it.
// @profile node
// @rule before-exit
// @rule exit-event
let rounds = 0;
process.exitCode = 5;
process.on("beforeExit", (code) => {
  console.log("beforeExit", code);
  process.nextTick(() => console.log("tick"));
  if (++rounds < 3) setTimeout(() => console.log("timer"), 1);
});
process.on("exit", (code) => {
  console.log("exit", code);
  Promise.resolve().then(() => console.log("job of exit"));
});
// @expect beforeExit 5
// @expect tick
// @expect timer
// @expect beforeExit 5
// @expect tick
// @expect timer
// @expect beforeExit 5
// @expect tick
// @expect exit 5
// @expect job of exit
// @exit 5
