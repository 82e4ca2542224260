// The whole call stack unwinds before any job runs.
// @profile ecmascript
// @rule run-to-completion
function third() {
  queueMicrotask(() => console.log("job"));
  console.log("third");
}
function second() { third(); console.log("second"); }
function first() { second(); console.log("first"); }
first();
// @expect third
// @expect second
// @expect first
// @expect job
