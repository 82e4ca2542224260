// The microtasks of a beforeExit listener run.
// @profile node
// @rule before-exit
process.once("beforeExit", () => {
  console.log("winding down");
  queueMicrotask(() => console.log("flushed"));
});
console.log("script");
// @expect script
// @expect winding down
// @expect flushed
