// The pinned loop runs an overdue timer in the next timer phase. Node may take a turn longer.
// @profile node
// @rule pass-may-skip
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
setTimeout(() => {
  setTimeout(() => console.log("timer"), 1);
  spin(5);
  setImmediate(() => setImmediate(() => console.log("second immediate")));
}, 1);
// @expect timer
// @expect second immediate
