// With nothing else alive, an overdue unref'd timer does not run.
// @profile node
// @rule unref
// @report nodejs/node#48512
const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };
const h = setTimeout(() => console.log("ghost"), 2);
h.unref();
spin(9);
console.log("end");
// @expect end
