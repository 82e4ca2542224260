// From the fifth level, a zero delay is still zero. Firefox already clamps here.
// @profile browser
// @rule nesting-clamp
// @rule clamp-departures
const nest = (level) => {
  if (level < 5) return void setTimeout(() => nest(level + 1), 0);
  setTimeout(() => console.log("3 ms"), 3);
  setTimeout(() => console.log("0 ms"), 0);
};
nest(0);
// @expect 0 ms
// @expect 3 ms
