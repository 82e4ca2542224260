// An emitter calls its listeners inside emit, and events.once resolves after it.
// @profile node
// @rule run-to-completion
const { EventEmitter, once } = require("events");
const emitter = new (class extends EventEmitter {})();
const second = (value) => console.log("second", value);
emitter.once("data", (value) => { console.log("first", value); emitter.off("data", second); });
emitter.on("data", second).prependListener("data", () => queueMicrotask(() => console.log("job")));
once(emitter, "data").then((values) => console.log("once", values));
once(emitter, "end").catch((error) => console.log("once", error.message));
console.log(emitter.emit("data", 1), emitter.listenerCount("data"), emitter.emit("other"));
emitter.emit("error", new Error("heard"));
try { emitter.emit("error", new Error("unheard")); } catch (error) { console.log(error.message); }
for (let chain = Promise.resolve(), round = 1; round <= 4; round++) chain = chain.then(() => console.log("round", round));
// @expect first 1
// @expect second 1
// @expect true 1 false
// @expect unheard
// @expect job
// @expect round 1
// @expect round 2
// @expect once [ 1 ]
// @expect once heard
// @expect round 3
// @expect round 4
