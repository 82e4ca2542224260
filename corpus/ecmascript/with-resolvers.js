// Promise.withResolvers gives the same promise as the constructor.
// @profile ecmascript
// @rule reaction-order
const { promise, resolve } = Promise.withResolvers();
promise.then((value) => console.log(value));
queueMicrotask(() => console.log("microtask"));
resolve("resolved");
// @expect microtask
// @expect resolved
