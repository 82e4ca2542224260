// By the standard, closing a port stops only later messages.
// @profile browser
// @rule port-close
const { port1, port2 } = new MessageChannel();
port1.onmessage = (event) => console.log(event.data);
port2.postMessage("before");
port1.close();
port2.postMessage("after");
// @expect before
