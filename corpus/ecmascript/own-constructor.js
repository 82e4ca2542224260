// Promise.resolve works on any constructor that takes an executor.
// @profile ecmascript
// @rule foreign-promise
function Deferred(run) { run(() => console.log("resolved"), () => {}); }
Promise.resolve.call(Deferred, 1);
// @expect resolved
