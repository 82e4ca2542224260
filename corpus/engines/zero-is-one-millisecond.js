// fake-timers 15.5.0 does not raise a delay to 1 ms.
// @profile node
// @rule node-delay-coercion
setTimeout(() => console.log("one"), 1);
setTimeout(() => console.log("zero"), 0);
// @expect one
// @expect zero
