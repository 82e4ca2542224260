// Two chains take turns, one link each, and pass their values along.
// @profile ecmascript
// @rule reaction-order
Promise.resolve(1)
  .then((n) => { console.log("left " + n); return n + 1; })
  .then((n) => { console.log("left " + n); return n + 1; })
  .then((n) => console.log("left " + n));
Promise.resolve("a")
  .then((s) => { console.log("right " + s); return s + "b"; })
  .then((s) => console.log("right " + s));
// @expect left 1
// @expect right a
// @expect left 2
// @expect right ab
// @expect left 3
