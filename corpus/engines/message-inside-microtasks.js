// Deno 2.9.6 delivers the message before the microtasks are done.
// @profile node
// @rule drain
const { port1, port2 } = new (require("worker_threads").MessageChannel)();
port1.on("message", () => {
  console.log("message");
  port1.close();
});
port2.postMessage(0);
queueMicrotask(() => queueMicrotask(() => console.log("microtask")));
// @expect microtask
// @expect message
