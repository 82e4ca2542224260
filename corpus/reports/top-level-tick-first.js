// Depends on the module kind: CommonJS runs the tick first, an ES module the microtask.
// @profile node
// @rule entry-mode
// @report denoland/deno#27281
(async () => { await 0; console.log("job"); })();
process.nextTick(() => console.log("tick"));
console.log("end");
// @expect end
// @expect tick
// @expect job
