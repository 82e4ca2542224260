// The loop opens with a timers pass, so an overdue timer beats the first immediate.
// @profile node
// @rule phases
// @report oven-sh/bun#33509
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
setImmediate(() => console.log("check"));
setTimeout(() => console.log("late"), 3);
spin(12);
// @expect late
// @expect check
