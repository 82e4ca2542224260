// A listener that is added during a dispatch misses it, and one that is removed does not run.
// @profile browser
// @rule listener-snapshot
const target = new EventTarget();
const removed = () => console.log("removed");
target.addEventListener("ping", () => {
  console.log("first");
  target.addEventListener("ping", () => console.log("added"));
  target.removeEventListener("ping", removed);
}, { once: true });
target.addEventListener("ping", removed);
target.dispatchEvent(new Event("ping"));
console.log("again");
target.dispatchEvent(new Event("ping"));
// @expect first
// @expect again
// @expect added
