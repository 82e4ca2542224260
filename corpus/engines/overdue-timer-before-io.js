// Bun 1.5.0 has no timer phase before the first poll.
// @profile node
// @rule opening-timer-phase
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
require("fs").readFile(__filename, () => console.log("read"));
setTimeout(() => console.log("timer"), 0);
spin(20);
// @expect timer
// @expect read
