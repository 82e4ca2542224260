// The program's first nextTick comes from a microtask; it waits for the whole microtask queue.
// @profile node
// @rule drain
// @report oven-sh/bun#33088
(async () => { await 0; console.log("left"); process.nextTick(() => console.log("tick")); })();
(async () => { await 0; console.log("right1"); await 0; console.log("right2"); })();
// @expect left
// @expect right1
// @expect right2
// @expect tick
