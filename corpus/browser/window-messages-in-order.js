// Window messages arrive in the order they were posted, each with a checkpoint after it.
// @profile browser
// @rule source-fifo
addEventListener("message", (event) => {
  console.log(event.data);
  queueMicrotask(() => console.log("job of " + event.data));
});
postMessage("one", "*");
postMessage("two", "*");
// @expect one
// @expect job of one
// @expect two
// @expect job of two
