// The second beat and the timeout share a nominal deadline; the timeout was queued first.
// Node prints this order or `beat1 beat2 once`.
// @profile node
// @rule node-interval-rearm
// @report jestjs/jest#10115
let beats = 0;
const beat = setInterval(() => { console.log("beat" + ++beats); if (beats === 2) clearInterval(beat); }, 30);
setTimeout(() => console.log("once"), 60);
// @expect beat1
// @expect once
// @expect beat2
