// Ports that close in one turn report in reverse order.
// @profile node
// @rule close-reverse
for (const name of ["first", "second", "third"]) {
  const { port1 } = new MessageChannel();
  port1.on("close", () => console.log(name));
  port1.close();
}
// @expect third
// @expect second
// @expect first
