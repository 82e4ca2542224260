// A message is an event from the host, so microtasks run between its listeners.
// @profile browser
// @rule listener-checkpoint
const { port1, port2 } = new MessageChannel();
for (const name of ["first", "second"]) {
  port1.addEventListener("message", () => {
    console.log(name);
    queueMicrotask(() => console.log("job of " + name));
  });
}
port1.start();
port2.postMessage(0);
// @expect first
// @expect job of first
// @expect second
// @expect job of second
