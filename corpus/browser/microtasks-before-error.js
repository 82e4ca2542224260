// By the standard, a callback's microtasks run before its error is reported.
// @profile browser
// @rule error-vs-microtasks
addEventListener("error", (event) => { event.preventDefault(); console.log("error"); });
setTimeout(() => {
  queueMicrotask(() => console.log("job"));
  throw "slip";
}, 0);
// @expect job
// @expect error
