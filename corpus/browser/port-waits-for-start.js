// addEventListener does not start a port. Once it is started, the messages come in order.
// @profile browser
// @rule port-fifo
const { port1, port2 } = new MessageChannel();
port1.addEventListener("message", (event) => console.log(event.data));
port2.postMessage("one");
port2.postMessage("two");
setTimeout(() => { console.log("start"); port1.start(); }, 5);
// @expect start
// @expect one
// @expect two
