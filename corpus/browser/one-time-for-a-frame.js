// The callbacks of one frame get the same time.
// @profile browser
// @rule frame-batch
let first;
requestAnimationFrame((time) => { first = time; });
requestAnimationFrame((time) => console.log(typeof time, time === first));
// @expect number true
