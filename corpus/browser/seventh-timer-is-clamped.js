// From the sixth level, a zero delay counts as 4 ms, and so stays behind a 3 ms timer set before it.
// @profile browser
// @rule nesting-clamp
const nest = (level) => {
  if (level < 6) return void setTimeout(() => nest(level + 1), 0);
  setTimeout(() => console.log("3 ms"), 3);
  setTimeout(() => console.log("0 ms"), 0);
  queueMicrotask(() => setTimeout(() => console.log("0 ms from a microtask"), 0));
};
nest(0);
// @expect 0 ms from a microtask
// @expect 3 ms
// @expect 0 ms
