// A due timer that the drain refreshes just before its turn still fires at once, and only once.
// @profile node
// @rule refresh-quirk
setTimeout(() => {
  process.nextTick(() => second.refresh());
  setImmediate(() => console.log("immediate"));
}, 2);
const second = setTimeout(() => console.log("second"), 2);
const start = Date.now();
while (Date.now() - start < 8);
// @expect second
// @expect immediate
