// One task reports the rejections in order, and skips one that has a handler by its turn.
// @profile browser
// @rule rejection-report
// @rule rejection-tracking
// @rule rejection-report-timing
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  console.log("unhandled " + event.reason);
  queueMicrotask(() => second.catch(() => {}));
  if (event.reason === "third") setTimeout(() => first.catch(() => {}), 0);
});
addEventListener("rejectionhandled", (event) => console.log("handled " + event.reason));
const first = Promise.reject("first");
const second = Promise.reject("second");
Promise.reject("third").then(() => {});
// @expect unhandled first
// @expect unhandled third
// @expect handled first
