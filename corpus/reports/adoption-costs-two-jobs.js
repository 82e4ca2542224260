// Resolving with a fulfilled promise costs two extra jobs; the r-chain is the ruler.
// @profile node
// @rule resolve-thenable
// @report angular/angular#58078
new Promise((ok) => ok(Promise.resolve())).then(() => console.log("adopted"));
Promise.resolve()
  .then(() => console.log("r1")).then(() => console.log("r2"))
  .then(() => console.log("r3")).then(() => console.log("r4"));
// @expect r1
// @expect r2
// @expect adopted
// @expect r3
// @expect r4
