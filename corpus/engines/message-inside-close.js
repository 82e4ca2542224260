// Deno 2.9.6 delivers the message from inside close().
// @profile node
// @rule run-to-completion
const { port1, port2 } = new (require("worker_threads").MessageChannel)();
port1.once("message", () => console.log("message"));
port2.postMessage(0);
port1.close();
console.log("script");
// @expect script
