// Work that a load listener starts runs.
// @profile browser
// @rule load-order
window.addEventListener("load", () => setTimeout(() => console.log("work after load"), 5));
console.log("script");
// @expect script
// @expect work after load
