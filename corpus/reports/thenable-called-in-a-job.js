// A thenable's then is called once, from a job, however many reactions there are.
// @profile node
// @rule resolve-thenable
// @report zloirock/core-js#78
const p = Promise.resolve({ then(ok) { console.log("then"); ok(); } });
p.then(() => console.log("one"));
p.then(() => console.log("two"));
console.log("end");
// @expect end
// @expect then
// @expect one
// @expect two
