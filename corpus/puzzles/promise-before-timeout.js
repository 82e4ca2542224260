// A promise handler runs before a timeout that was set earlier.
// @profile browser
// @rule microtasks-before-macrotasks
setTimeout(() => console.log("timeout"), 0);
Promise.resolve().then(() => console.log("promise"));
console.log("script");
// @expect script
// @expect promise
// @expect timeout
