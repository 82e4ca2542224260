// The second sleep starts from a microtask at 10 ms, so it ends before the 90 ms timer.
// @profile node
// @rule drain
// @report sinonjs/fake-timers#114
const nap = (ms) => new Promise((ok) => setTimeout(ok, ms));
setTimeout(() => console.log("t90"), 90);
nap(10).then(() => { console.log("t10"); return nap(10); }).then(() => console.log("t20"));
// @expect t10
// @expect t20
// @expect t90
