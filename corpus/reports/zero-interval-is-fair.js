// A zero interval goes behind the timers already waiting.
// @profile node
// @rule node-interval-rearm
// @report sinonjs/fake-timers#522
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
let n = 0;
const h = setInterval(() => { console.log("rep" + ++n); if (n === 3) clearInterval(h); }, 0);
setTimeout(() => console.log("once"), 0);
spin(5);
// @expect rep1
// @expect once
// @expect rep2
// @expect rep3
