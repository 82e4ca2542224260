// refresh() moves a timer to the back, and revives one that fired but not one that was cleared.
// @profile node
// @rule refresh
// @rule refresh-place
let rounds = 0;
const moved = setTimeout(() => {
  console.log("moved");
  if (++rounds === 1) setImmediate(() => moved.refresh());
}, 5);
setTimeout(() => console.log("other"), 5);
const cleared = setTimeout(() => console.log("cleared"), 5);
moved.refresh();
clearTimeout(cleared);
cleared.refresh();
// @expect other
// @expect moved
// @expect moved
