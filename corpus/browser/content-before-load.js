// DOMContentLoaded comes before load, each in a task with its own microtasks.
// @profile browser
// @rule load-order
addEventListener("load", () => console.log("load"));
document.addEventListener("DOMContentLoaded", () => {
  console.log("content");
  queueMicrotask(() => console.log("job"));
});
console.log("script");
// @expect script
// @expect content
// @expect job
// @expect load
