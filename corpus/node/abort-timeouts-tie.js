// Signals with equal timeouts abort in the order they were made.
// @profile node
// @rule abort-order
const signals = ["ash", "birch", "cedar"].map((name) => {
  const signal = AbortSignal.timeout(8);
  signal.addEventListener("abort", () => console.log(name));
  return signal;
});
setTimeout(() => console.log("aborted", signals.filter((s) => s.aborted).length), 80);
// @expect ash
// @expect birch
// @expect cedar
// @expect aborted 3
