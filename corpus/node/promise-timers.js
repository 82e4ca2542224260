// timers/promises shares the lists of setTimeout, and an await resumes before the next timer.
// @profile node
// @rule list-fifo
// @rule drain
const { setTimeout: sleep, setImmediate: turn } = require("timers/promises");
(async () => {
  await require("fs").promises.readFile(__filename);
  sleep(5, "slept").then((value) => console.log(value));
  setTimeout(() => console.log("timer"), 5);
  console.log(await turn("turned"));
})();
// @expect turned
// @expect slept
// @expect timer
