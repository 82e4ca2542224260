// Bun 1.5.0 and Deno 2.9.6 report the close before the immediate.
// @profile node
// @rule close-phase
const { port1 } = new (require("worker_threads").MessageChannel)();
port1.on("close", () => console.log("closed"));
setTimeout(() => {
  port1.close();
  setImmediate(() => console.log("immediate"));
}, 0);
// @expect immediate
// @expect closed
