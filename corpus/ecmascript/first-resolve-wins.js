// The first call counts, although it leaves the promise pending.
// @profile ecmascript
// @rule resolve-once
let release;
const slow = new Promise((resolve) => { release = resolve; });
new Promise((resolve, reject) => {
  resolve(slow);
  resolve("second");
  reject("third");
  throw "fourth";
}).then((value) => console.log(value));
queueMicrotask(() => release("first"));
// @expect first
