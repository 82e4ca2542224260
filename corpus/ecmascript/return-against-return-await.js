// Returning a settled promise adds two jobs, and awaiting it first only one.
// @profile ecmascript
// @rule async-return
const done = Promise.resolve();
(async () => done)().then(() => console.log("return"));
(async () => await done)().then(() => console.log("return await"));
(async () => 1)().then(() => console.log("return a value"));
// @expect return a value
// @expect return await
// @expect return
