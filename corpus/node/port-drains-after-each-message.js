// A port delivers in order, with a drain after each message. Closing it drops none that are queued.
// @profile node
// @rule node-port
// @rule port-in-poll
const { port1, port2 } = new MessageChannel();
port1.on("message", (data) => {
  console.log(data);
  process.nextTick(() => console.log("tick of " + data));
  port1.close();
});
port2.postMessage("one");
port2.postMessage("two");
// @expect one
// @expect tick of one
// @expect two
// @expect tick of two
