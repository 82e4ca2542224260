// Reports come once both queues are empty, with no drain between them.
// @profile node
// @rule node-rejection-report
process.on("unhandledRejection", (reason) => {
  console.log("unhandled " + reason);
  queueMicrotask(() => console.log("job of " + reason));
  second.catch(() => {});
});
process.on("rejectionHandled", () => console.log("handled"));
const first = Promise.reject("first");
const second = Promise.reject("second");
const saved = Promise.reject("saved");
queueMicrotask(() => process.nextTick(() => saved.catch(() => {})));
setImmediate(() => first.catch(() => {}));
// @expect unhandled first
// @expect unhandled second
// @expect job of first
// @expect job of second
// @expect handled
