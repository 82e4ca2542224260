// From a timer, an immediate goes before a new timer, however long the callback blocks.
// @profile node
// @rule timer-then-immediate
setTimeout(() => {
  setTimeout(() => console.log("timer"), 0);
  setImmediate(() => console.log("immediate"));
  const start = Date.now();
  while (Date.now() - start < 5);
}, 1);
// @expect immediate
// @expect timer
