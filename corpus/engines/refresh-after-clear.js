// fake-timers 15.5.0 revives the timer.
// @profile node
// @rule node-clear-wins
const timer = setTimeout(() => console.log("cleared"), 5);
clearTimeout(timer);
timer.refresh();
setTimeout(() => console.log("other"), 20);
// @expect other
