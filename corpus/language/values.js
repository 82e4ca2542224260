// Conversions, numbers, strings and arrays.
// @profile ecmascript
// @rule run-to-completion
console.log(0.1 + 0.2, 1 / 3, 1e21, 1e-7, 123456789.125, -0, 5 % -3, 2 ** 53, 0xff, 1_000, -1 >>> 0);
console.log("1" + 1, "3" * "4", [] + {}, null + 1, undefined + 1, "b" > "a", null == 0, "" == 0, NaN !== NaN);
console.log(`${[1, [2, 3]]} ${null}`, String(new TypeError("bad")), Number(" 12 "), Number("1x"), Boolean(""));
console.log("привет 你好 😀".length, "abcdef".slice(-3, -1), "ab".repeat(3), " x ".trim(), "abc".indexOf("c"));
console.log(Math.round(-2.5), Math.round(2.5), Math.max(), Math.min(1, 2), Math.floor(-1.5), (2.5).toFixed(0), (1.005).toFixed(2));
const list = [3, 1];
list.unshift(0);
list[4] = 9;
console.log(list, list.length, list.shift(), list.pop(), list.includes(undefined), list.filter((n) => n > 1).concat(4, [5]));
console.log(Array.from({ length: 3 }, (_, i) => i * i), new Array(2).fill("x"), JSON.stringify({ a: [1, "\n", undefined], b() {} }));
// @expect 0.30000000000000004 0.3333333333333333 1e+21 1e-7 123456789.125 -0 2 9007199254740992 255 1000 4294967295
// @expect 11 12 [object Object] 1 NaN true false true true
// @expect 1,2,3 null TypeError: bad 12 NaN false
// @expect 12 de ababab x 2
// @expect -2 3 -Infinity 1 -2 3 1.00
// @expect [ 3, 1, <1 empty item> ] 5 0 9 true [ 3, 4, 5 ]
// @expect [ 0, 1, 4 ] [ 'x', 'x' ] {"a":[1,"\n",null]}
