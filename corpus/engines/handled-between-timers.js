// Deno 2.9.6 reports the late handler after the next timer.
// @profile node
// @rule rejections-in-drain
process.on("unhandledRejection", () => {});
process.on("rejectionHandled", () => console.log("handled"));
const lost = Promise.reject();
setTimeout(() => lost.catch(() => {}), 0);
setTimeout(() => console.log("timer"), 0);
// @expect handled
// @expect timer
