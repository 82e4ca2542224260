// Awaiting a subclass's promise calls its then, from a job.
// @profile node
// @rule foreign-promise
class Traced extends Promise {
  then(ok, no) { console.log("then is called"); return super.then(ok, no); }
}
(async () => { await Traced.resolve(0); console.log("resumed"); })();
Promise.resolve().then(() => console.log("r1")).then(() => console.log("r2")).then(() => console.log("r3"));
console.log("script");
// @expect script
// @expect then is called
// @expect r1
// @expect r2
// @expect resumed
// @expect r3
