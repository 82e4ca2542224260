// An immediate that is set in the check phase waits behind a timer that is due.
// @profile node
// @rule immediate-batch
setImmediate(() => {
  console.log("first");
  setImmediate(() => console.log("next turn"));
  setTimeout(() => console.log("timer"), 1);
  const start = Date.now();
  while (Date.now() - start < 6);
});
setImmediate(() => console.log("second"));
// @expect first
// @expect second
// @expect timer
// @expect next turn
