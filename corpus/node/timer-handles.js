// A timer can be cleared by its number or by close(), and says whether it keeps the loop alive.
// @profile node
// @rule node-clear-wins
clearTimeout(+setTimeout(() => console.log("never"), 1));
clearInterval(`${+setInterval(() => console.log("never"), 1)}`);
setTimeout(() => console.log("never"), 1).close();
const timer = setTimeout(() => console.log("fired"), 2);
console.log(timer.hasRef(), timer.unref().hasRef(), timer.ref().hasRef());
// @expect true false true
// @expect fired
