// A value or a settled promise costs one job, and a thenable two.
// @profile ecmascript
// @rule await-cost
(async () => { await { then: (resolve) => resolve() }; console.log("thenable"); })();
(async () => { await Promise.resolve(); console.log("promise"); })();
(async () => { await 0; console.log("value"); })();
// @expect promise
// @expect value
// @expect thenable
