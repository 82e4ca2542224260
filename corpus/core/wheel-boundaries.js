// Equal deadlines keep their order, from whichever level of a timer wheel they were set.
// @profile core
// @rule timer-pair
// @rule timer-not-early
setTimeout(() => console.log("set at 0"), 262144);
for (const at of [63, 64, 4095, 4096, 262143]) {
  setTimeout(() => setTimeout(() => console.log("set at " + at), 262144 - at), at);
}
// @expect set at 0
// @expect set at 63
// @expect set at 64
// @expect set at 4095
// @expect set at 4096
// @expect set at 262143
