// Promise.try calls at once, and Array.fromAsync awaits each item and each mapped value.
// @profile ecmascript
// @rule sync-start
Promise.try((a) => (console.log("at once"), a), "argument").then((value) => console.log(value));
Promise.try(() => { throw "thrown"; }).catch((error) => console.log(error));
Array.fromAsync([1, Promise.resolve(2)], (n) => n * 2).then((all) => console.log("mapped", all.join()));
Array.fromAsync((async function* () { yield 1; })()).then((all) => console.log("generated", all.join()));
Array.fromAsync({ length: 1, 0: Promise.resolve("like") }).then((all) => console.log(all.join()));
for (let chain = Promise.resolve(), round = 1; round <= 10; round++) chain = chain.then(() => console.log("round", round));
// @expect at once
// @expect argument
// @expect thrown
// @expect round 1
// @expect like
// @expect round 2
// @expect round 3
// @expect generated 1
// @expect round 4
// @expect round 5
// @expect round 6
// @expect round 7
// @expect round 8
// @expect mapped 2,4
// @expect round 9
// @expect round 10
