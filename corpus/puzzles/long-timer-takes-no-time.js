// Time is virtual, and the clock still shows the wait.
// @profile browser
// @rule timer-not-early
const start = Date.now();
setTimeout(() => console.log(Date.now() - start >= 2000), 2000);
// @expect true
