// The script's own microtasks run before a timer that is already overdue.
// @profile node
// @rule drain
// @report saghul/txiki.js#107
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
setTimeout(() => console.log("timer"), 1);
(async () => { await 0; console.log("job"); })();
spin(5);
console.log("end");
// @expect end
// @expect job
// @expect timer
