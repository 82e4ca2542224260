// A hundred thousand jobs in a row are not starvation.
// @profile ecmascript
// @rule exactly-once
let jobs = 0;
const step = () => (++jobs < 100000 ? queueMicrotask(step) : console.log(jobs));
step();
// @expect 100000
