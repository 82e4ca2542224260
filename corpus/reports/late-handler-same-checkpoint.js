// A handler attached two microtasks later is in time: no report.
// @profile node
// @rule node-rejection-report
// @report quickjs-ng/quickjs#1049
process.on("unhandledRejection", () => console.log("reported"));
const bad = (async () => { throw "e"; })();
(async () => { await 0; await 0; try { await bad; } catch { console.log("caught"); } })();
setTimeout(() => console.log("timer"), 3);
// @expect caught
// @expect timer
