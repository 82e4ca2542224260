// A timer that is already due can still be cleared, by either function.
// @profile browser
// @rule clear-wins
setTimeout(() => { console.log("first"); clearInterval(second); }, 1);
const second = setTimeout(() => console.log("second"), 1);
setTimeout(() => console.log("third"), 1);
const start = performance.now();
while (performance.now() - start < 5) {}
// @expect first
// @expect third
