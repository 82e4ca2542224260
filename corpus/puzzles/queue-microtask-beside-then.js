// queueMicrotask and then share one queue.
// @profile ecmascript
// @rule job-fifo
Promise.resolve().then(() => console.log("then 1"));
queueMicrotask(() => {
  console.log("microtask 1");
  queueMicrotask(() => console.log("microtask 2"));
});
Promise.resolve().then(() => console.log("then 2"));
// @expect then 1
// @expect microtask 1
// @expect then 2
// @expect microtask 2
