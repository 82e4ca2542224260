// Delays out of range count as 1, and so all these timers share a list.
// @profile node
// @rule node-delay-coercion
// @rule list-fifo
for (const delay of [1.9, 2 ** 31, NaN, 1, -5, 0]) setTimeout(() => console.log(String(delay)), delay);
// @expect 1.9
// @expect 2147483648
// @expect NaN
// @expect 1
// @expect -5
// @expect 0
