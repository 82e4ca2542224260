// A timeout's promise runs before the next timeout, and a promise's timeout goes to the back.
// @profile browser
// @rule microtasks-before-macrotasks
// @rule timer-pair
setTimeout(() => {
  console.log("timeout 1");
  Promise.resolve().then(() => console.log("promise in timeout 1"));
}, 0);
Promise.resolve().then(() => {
  console.log("promise");
  setTimeout(() => console.log("timeout in promise"), 0);
});
setTimeout(() => console.log("timeout 2"), 0);
// @expect promise
// @expect timeout 1
// @expect promise in timeout 1
// @expect timeout 2
// @expect timeout in promise
