// Bun 1.5.0 reports the rejection after the next timer.
// @profile node
// @rule rejections-in-drain
process.on("unhandledRejection", () => console.log("unhandled"));
setTimeout(() => Promise.reject(), 0);
setTimeout(() => console.log("timer"), 0);
// @expect unhandled
// @expect timer
