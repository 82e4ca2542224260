// Awaiting a fulfilled native promise costs one job, not three.
// @profile node
// @rule await-cost
// @report microsoft/TypeScript#31552
const done = Promise.resolve();
done.then(() => console.log("r1")).then(() => console.log("r2")).then(() => console.log("r3"));
(async () => { await done; console.log("resumed"); })();
// @expect r1
// @expect resumed
// @expect r2
// @expect r3
