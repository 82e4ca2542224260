// A plain iterable costs more jobs than an async one, and an early exit awaits the iterator's return.
// @profile ecmascript
// @rule for-await
const source = (name, more = { return: () => (console.log(name, "closes"), {}) }) => ({ next: () => ({ value: name }), ...more });
const first = async (iterable) => { for await (const item of iterable) return item; };
const report = (promise) => promise.then((item) => console.log("got", item), (error) => console.log(error.name ?? error));
report(first({ [Symbol.asyncIterator]: () => source("async") }));
report(first({ [Symbol.iterator]: () => source("plain") }));
report(first({ [Symbol.iterator]: () => source("endless", {}) }));
report(first({ [Symbol.iterator]: () => source("odd", { return: () => 1 }) }));
report(first({ [Symbol.iterator]: () => ({ next() { throw "from next"; } }) }));
report(first([Promise.resolve("promised")]));
report(first(1));
report((async () => { for await (const item of { [Symbol.asyncIterator]: () => source("failing") }) throw "from the body"; })());
const delegating = (async function* () { yield* { [Symbol.iterator]: () => source("inner", { throw: (value) => ({ value }) }) }; })();
delegating.next();
report(delegating.throw("passed on").then((result) => result.value));
for (let chain = Promise.resolve(), round = 1; round <= 7; round++) chain = chain.then(() => console.log("round", round));
// @expect async closes
// @expect TypeError
// @expect failing closes
// @expect round 1
// @expect plain closes
// @expect from next
// @expect round 2
// @expect got async
// @expect from the body
// @expect round 3
// @expect got endless
// @expect TypeError
// @expect got promised
// @expect round 4
// @expect got plain
// @expect round 5
// @expect got passed on
// @expect round 6
// @expect round 7
