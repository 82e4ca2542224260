// A far timer must not put the loop to sleep while immediates wait.
// @profile node
// @rule phases
// @report denoland/deno#31642
setTimeout(() => console.log("far"), 120);
setImmediate(() => { console.log("i1"); setImmediate(() => console.log("i2")); });
// @expect i1
// @expect i2
// @expect far
