// At the top of an ES module, microtasks go before ticks.
// @profile node
// @rule entry-mode
import { nextTick } from "node:process";
nextTick(() => console.log("tick"));
queueMicrotask(() => console.log("job"));
// @expect job
// @expect tick
