// unref() changes whether the loop stays alive, not the timer's place in line.
// @profile node
// @rule unref
// @report nodejs/node#13579
setTimeout(() => console.log("weak1"), 8).unref();
setTimeout(() => console.log("held"), 8);
setTimeout(() => console.log("weak2"), 8).unref();
setTimeout(() => console.log("last"), 40);
// @expect weak1
// @expect held
// @expect weak2
// @expect last
