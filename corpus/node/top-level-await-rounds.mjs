// A module's await costs one job.
// @profile node
// @rule top-level-await
Promise.resolve().then(() => console.log("r1")).then(() => console.log("r2"));
await null;
console.log("module resumes");
queueMicrotask(() => console.log("job of the module"));
// @expect r1
// @expect module resumes
// @expect r2
// @expect job of the module
