// After an I/O callback throws, another that completed with it runs before the drain.
// @profile node
// @rule throw-postpones-drain
const fs = require("fs");
process.on("uncaughtException", () => console.log("handler"));
let calls = 0;
const onStat = () => {
  console.log("callback " + ++calls);
  if (calls === 2) return;
  process.nextTick(() => console.log("tick"));
  throw "slip";
};
fs.stat(__filename, onStat);
fs.stat(__filename, onStat);
const end = Date.now() + 20;
while (Date.now() < end);
// @expect callback 1
// @expect handler
// @expect callback 2
// @expect tick
