// An uncaught throw fires error at once, and the other listeners and timers still run.
// @profile browser
// @rule throw-continues
addEventListener("error", (event) => { event.preventDefault(); console.log("error " + event.error); });
const target = new EventTarget();
target.addEventListener("ping", () => { throw "listener"; });
target.addEventListener("ping", () => console.log("next listener"));
target.dispatchEvent(new Event("ping"));
setTimeout(() => { throw "timer"; }, 0);
setTimeout(() => console.log("next timer"), 0);
queueMicrotask(() => console.log("job"));
throw "script";
// @expect error listener
// @expect next listener
// @expect error script
// @expect job
// @expect error timer
// @expect next timer
