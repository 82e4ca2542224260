// With no handler, a throw ends the process before even its microtasks run.
// @profile node
// @rule throw-with-handler
// @rule exit-code
setTimeout(() => {
  queueMicrotask(() => console.log("never"));
  console.log("timer");
  throw new Error("fatal");
}, 0);
// @expect timer
// @exit 1
