// Extra arguments reach the callback, each time that it runs.
// @profile node
// @rule callback-arguments
let runs = 0;
const interval = setInterval((...values) => {
  console.log("interval", values.join());
  if (++runs === 2) clearInterval(interval);
}, 1, "a", "b");
process.nextTick((...values) => console.log("tick", values.join()), 1, 2, 3, 4);
// @expect tick 1,2,3,4
// @expect interval a,b
// @expect interval a,b
