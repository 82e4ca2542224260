// From an I/O callback, the turn goes on with immediates, close callbacks and timers.
// @profile node
// @rule phases
// @rule close-phase
require("fs").stat(__filename, () => {
  const { port1 } = new MessageChannel();
  port1.on("close", () => console.log("close"));
  setTimeout(() => console.log("timer"), 1);
  port1.close();
  setImmediate(() => console.log("immediate"));
  console.log("poll");
});
// @expect poll
// @expect immediate
// @expect close
// @expect timer
