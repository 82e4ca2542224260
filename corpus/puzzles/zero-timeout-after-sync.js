// A zero timeout waits for the script to end.
// @profile browser
// @rule run-to-completion
console.log("first");
setTimeout(() => console.log("timeout"), 0);
console.log("second");
// @expect first
// @expect second
// @expect timeout
