// An expired long timer against a newer, shorter one. The thread says that browsers disagreed.
// @profile node
// @rule cross-list
// @report whatwg/html#8034
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
setTimeout(() => console.log("old"), 10);
spin(25);
setTimeout(() => console.log("new"), 2);
spin(8);
// @expect old
// @expect new
