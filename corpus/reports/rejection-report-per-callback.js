// An unhandled rejection is reported before the next callback of the same phase.
// @profile node
// @rule node-rejection-report
// @report oven-sh/bun#33354
process.on("unhandledRejection", (why) => console.log("lost " + why));
setImmediate(async () => { console.log("i1"); throw "r"; });
setImmediate(() => console.log("i2"));
// @expect i1
// @expect lost r
// @expect i2
