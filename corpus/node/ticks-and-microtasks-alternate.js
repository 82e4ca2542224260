// All ticks run, then all microtasks, and again.
// @profile node
// @rule drain
Promise.resolve().then(() => {
  console.log("job 1");
  process.nextTick(() => console.log("tick from job"));
  queueMicrotask(() => console.log("job from job"));
});
process.nextTick(() => {
  console.log("tick 1");
  process.nextTick(() => console.log("tick from tick"));
});
// @expect tick 1
// @expect tick from tick
// @expect job 1
// @expect job from job
// @expect tick from job
