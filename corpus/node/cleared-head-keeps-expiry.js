// The 40 ms list keeps the expiry of its cleared head, and so goes before the 20 ms one.
// @profile node
// @rule stale-expiry
// @rule cross-list
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
const head = setTimeout(() => {}, 40);
spin(30);
setTimeout(() => console.log("due at 50"), 20);
setTimeout(() => console.log("due at 70"), 40);
clearTimeout(head);
spin(50);
// @expect due at 70
// @expect due at 50
