// Each combinator settles inside the job of the input that decides it.
// @profile ecmascript
// @rule combinators
const no = Promise.reject("no");
Promise.all([1, Promise.resolve(2)]).then((values) => console.log("all " + values));
Promise.allSettled([no, 1]).then((all) => console.log("settled " + all.map((one) => one.status)));
Promise.race([new Promise(() => {}), 3]).then((value) => console.log("race " + value));
Promise.any([no, no]).catch((error) => console.log("any " + error.errors));
Promise.resolve().then(() => console.log("r1")).then(() => console.log("r2"));
// @expect r1
// @expect all 1,2
// @expect settled rejected,fulfilled
// @expect race 3
// @expect any no,no
// @expect r2
