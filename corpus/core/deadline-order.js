// A timer that fell due during slow work goes before one that is started after that work.
// @profile core
// @rule deadline-order
setTimeout(() => console.log("timer"), 1);
const start = Date.now();
while (Date.now() - start < 5) {}
setTimeout(() => console.log("later timer"), 1);
// @expect timer
// @expect later timer
