// Reactions run in the order they were attached, and one with no handler still costs a job.
// @profile ecmascript
// @rule reaction-order
let settle;
const pending = new Promise((resolve) => { settle = resolve; });
pending.catch(() => {}).then(() => console.log("passed through"));
pending.then(() => console.log("first"));
pending.then(() => console.log("second"));
settle();
pending.then(() => console.log("attached late"));
// @expect first
// @expect second
// @expect attached late
// @expect passed through
