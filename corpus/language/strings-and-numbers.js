// The everyday methods of strings, Number and Math.
// @profile ecmascript
// @rule run-to-completion
const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.name); } };
const text = " Tick, tock ";
console.log([text.trim(), text.trimStart(), text.trimEnd(), text.toUpperCase(), text.toLowerCase()].join("|"));
console.log(text.split(","), "ab".split(""), text.at(-2), text.charAt(99), text.charCodeAt(1), text.charCodeAt(99), String.fromCharCode(104, 105));
console.log(text.indexOf("ck"), text.indexOf("ck", 5), text.lastIndexOf("ck"), text.includes("x"), text.startsWith(" T"), text.endsWith("k"), text[1], text[99]);
console.log(text.slice(-5, -1), text.substring(5, 1), "5".padStart(3, "0"), "5".padEnd(2) + "|", "a".concat(1, 2), [..."a😀"].length);
console.log(text.replace("ck", "ng"), text.replaceAll("ck", (found) => found.length), "a" < "b", "10" < "9", "10" < 9);
attempt(() => "a".repeat(-1));
attempt(() => "".trim.call(null));
console.log(Math.floor(-1.5), Math.ceil(1.2), Math.round(2.5), Math.round(-2.5), Math.trunc(-1.7), Math.abs(-2), Math.sign(-3), Math.sqrt(16), Math.pow(2, 10));
console.log(Math.min(), Math.max(1, NaN), Math.min(0, -0), Math.max("3", 2), Math.PI > 3);
console.log(Number("0x10"), Number(" 1e3 "), Number(""), Number("1a"), Number([]), Number(), parseInt("12px"), isNaN("a"), isFinite("1"), Boolean(""), true.toString());
console.log(Number.isInteger(2), Number.isSafeInteger(2 ** 53), Number.isNaN("a"), (1.005).toFixed(2), (2.5).toFixed(), (-0.1).toFixed(0), (1e21).toFixed(1), (12).toString(), (3).valueOf());
attempt(() => (1).toFixed(101));
console.log(7 % -3, -7 % 3, 2 ** -1, 1 ** Infinity, 5 & 3, 5 | 3, 5 ^ 3, ~5, 1 << 33, -8 >> 1, -1 >>> 28, void 0, -"2", null + 1, undefined + 1);
console.log("%s took %d ms, %d%% of %O, %j", "task", 1.5, 9.9, [1], { a: 1 }, "more");
// @expect "Tick, tock|Tick, tock | Tick, tock| TICK, TOCK | tick, tock "
// @expect [ ' Tick', ' tock ' ] [ 'a', 'b' ] k  84 NaN hi
// @expect 3 9 9 false true false T undefined
// @expect tock Tick 005 5 | a12 2
// @expect " Ting, tock   Ti2, to2  true true false"
// @expect RangeError
// @expect TypeError
// @expect -2 2 3 -2 -1 2 -1 4 1024
// @expect Infinity NaN -0 3 true
// @expect 16 1000 0 NaN 0 0 12 true true false true
// @expect true false false 1.00 3 -0 1e+21 12 3
// @expect RangeError
// @expect 1 -1 0.5 NaN 1 7 6 -6 2 -4 15 undefined -2 1 NaN
// @expect task took 1.5 ms, 9.9% of [ 1 ], {"a":1} more
