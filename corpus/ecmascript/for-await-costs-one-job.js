// Each step over an async iterable costs one job.
// @profile node
// @rule for-await
let n = 0;
const source = { [Symbol.asyncIterator]: () => ({ next: () => Promise.resolve({ value: n, done: n++ === 2 }) }) };
(async () => { for await (const item of source) console.log("item", item); console.log("drained"); })();
Promise.resolve().then(() => console.log("r1")).then(() => console.log("r2")).then(() => console.log("r3"));
// @expect item 0
// @expect r1
// @expect item 1
// @expect r2
// @expect drained
// @expect r3
