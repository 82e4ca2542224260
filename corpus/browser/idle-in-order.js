// Idle callbacks run in request order once nothing else can, unless cancelled.
// @profile browser
// @rule idle-fifo
// @rule idle-timing
requestIdleCallback(() => {
  console.log("first");
  requestIdleCallback(() => console.log("requested while idle"));
  cancelIdleCallback(cancelled);
});
const cancelled = requestIdleCallback(() => console.log("cancelled"));
requestIdleCallback(() => console.log("last"));
setTimeout(() => console.log("timeout"), 0);
// @expect timeout
// @expect first
// @expect last
// @expect requested while idle
