// Nominal deadlines: first 40, short 50, second 70. Node empties the 40 ms list before it looks at the 20 ms one.
// @profile node
// @rule timer-pass
// @report nodejs/node#37226
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
setTimeout(() => console.log("first"), 40);
spin(30);
setTimeout(() => console.log("short"), 20);
setTimeout(() => console.log("second"), 40);
spin(55);
// @expect first
// @expect second
// @expect short
