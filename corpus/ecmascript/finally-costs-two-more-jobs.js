// The outcome passes two jobs after the callback's own, but a throw rejects within that job.
// @profile ecmascript
// @rule finally-cost
Promise.resolve("kept").finally(() => console.log("cleanup")).then((value) => console.log(value));
Promise.resolve().finally(() => { throw "thrown"; }).catch((reason) => console.log(reason));
Promise.resolve()
  .then(() => console.log("r1")).then(() => console.log("r2"))
  .then(() => console.log("r3")).then(() => console.log("r4"));
// @expect cleanup
// @expect r1
// @expect thrown
// @expect r2
// @expect r3
// @expect kept
// @expect r4
