// The pinned policy takes the oldest task. Browsers may take any source next.
// @profile browser
// @rule source-choice
// @rule pinned-order
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => console.log("port");
onmessage = () => console.log("window");
fetch("data:,").then(() => console.log("network"));
port2.postMessage(0);
setTimeout(() => console.log("timer"), 0);
postMessage(0, "*");
// @expect network
// @expect port
// @expect timer
// @expect window
