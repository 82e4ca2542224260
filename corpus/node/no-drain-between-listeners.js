// Unlike a browser, Node runs all listeners of a message before any microtask.
// @profile node
// @rule drain
const { port1, port2 } = new MessageChannel();
port1.on("message", () => { console.log("first"); queueMicrotask(() => console.log("job")); });
port1.on("message", () => { console.log("second"); port1.close(); });
port2.postMessage(0);
// @expect first
// @expect second
// @expect job
