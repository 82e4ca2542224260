// A module's throw is a rejection, which surfaces four jobs later, or three in Node 20.
// @profile node
// @rule postponed-drain-timing
process.on("uncaughtException", () => console.log("handler"));
let chain = Promise.resolve();
for (let job = 1; job <= 5; job++) chain = chain.then(() => console.log("job " + job));
throw "slip";
// @expect job 1
// @expect job 2
// @expect job 3
// @expect job 4
// @expect handler
// @expect job 5
