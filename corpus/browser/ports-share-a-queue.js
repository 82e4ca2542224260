// By the standard, ports that were never transferred deliver in posting order.
// @profile browser
// @rule cross-port
const [a, b] = [new MessageChannel(), new MessageChannel()];
a.port1.onmessage = b.port1.onmessage = (event) => console.log(event.data);
b.port2.postMessage("b0");
b.port2.postMessage("b1");
a.port2.postMessage("a2");
a.port2.postMessage("a3");
// @expect b0
// @expect b1
// @expect a2
// @expect a3
