// Both timers are due in one batch; the first one's microtask must still run between them.
// @profile node
// @rule drain
// @report nodejs/node#22257
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
setTimeout(() => { console.log("A"); queueMicrotask(() => console.log("A.job")); }, 2);
setTimeout(() => console.log("B"), 2);
spin(8);
// @expect A
// @expect A.job
// @expect B
