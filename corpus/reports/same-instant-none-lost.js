// Timers that share a deadline must not replace each other.
// @profile node
// @rule exactly-once
// @report boa-dev/boa#4706
setTimeout(() => {
  console.log("outer");
  setTimeout(() => console.log("x"), 0);
  setTimeout(() => console.log("y"), 0);
}, 0);
// @expect outer
// @expect x
// @expect y
