// A coroutine is suspended even by a promise that is already fulfilled.
// @profile cpp
// @rule await-cost
(async () => {
  await Promise.resolve(1);
  console.log("resumed");
})();
console.log("script");
// @expect script
// @expect resumed
