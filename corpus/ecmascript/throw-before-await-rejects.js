// A throw in an executor, or before the first await, rejects and does not reach the caller.
// @profile ecmascript
// @rule sync-start
new Promise(() => { throw "executor"; }).catch((reason) => console.log(reason));
(async () => { throw "async function"; })().catch((reason) => console.log(reason));
console.log("script");
// @expect script
// @expect executor
// @expect async function
