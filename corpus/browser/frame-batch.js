// A frame runs what was requested before it, with microtasks between, and honours a cancel.
// @profile browser
// @rule frame-batch
requestAnimationFrame(() => {
  console.log("first");
  queueMicrotask(() => console.log("job"));
  requestAnimationFrame(() => console.log("next frame"));
  cancelAnimationFrame(cancelled);
});
const cancelled = requestAnimationFrame(() => console.log("cancelled"));
requestAnimationFrame(() => console.log("last"));
// @expect first
// @expect job
// @expect last
// @expect next frame
