// Node's EventTarget ignores capture, and reaches a listener that was added during the dispatch.
// @profile node
// @rule node-listener-list
const target = new EventTarget();
target.addEventListener("ping", () => {
  console.log("first");
  target.addEventListener("ping", () => console.log("added"));
});
target.addEventListener("ping", () => console.log("capturing"), { capture: true });
target.dispatchEvent(new Event("ping"));
// @expect first
// @expect capturing
// @expect added
