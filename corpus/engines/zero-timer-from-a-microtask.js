// fake-timers 15.5.0 fires the second timer first.
// @profile node
// @rule list-fifo
setTimeout(() => {
  queueMicrotask(() => setTimeout(() => console.log("second"), 0));
  setTimeout(() => console.log("first"), 0);
}, 0);
// @expect first
// @expect second
