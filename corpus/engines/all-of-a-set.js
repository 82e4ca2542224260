// zone.js 0.16.4 gives an empty array.
// @profile node
// @rule combinators
Promise.all(new Set([1, 2])).then((values) => console.log("all " + values));
// @expect all 1,2
