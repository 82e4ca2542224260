// A delay is truncated and wrapped to 32 bits.
// @profile browser
// @rule delay-coercion
for (const delay of [NaN, Infinity, undefined, 0.9, -5, 2 ** 31, 2 ** 32, 0]) {
  setTimeout(() => console.log(String(delay)), delay);
}
setTimeout(() => console.log("2^32 + 40"), 2 ** 32 + 40);
setTimeout(() => console.log("40"), 40);
// @expect NaN
// @expect Infinity
// @expect undefined
// @expect 0.9
// @expect -5
// @expect 2147483648
// @expect 4294967296
// @expect 0
// @expect 2^32 + 40
// @expect 40
