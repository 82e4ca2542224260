// Map, Set, and the everyday methods of arrays.
// @profile ecmascript
// @rule run-to-completion
const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.name); } };
const token = {};
const map = new Map([["a", 1], [NaN, 2], [token, 3], [-0, 4], [true, 5], [null, 6], [Symbol.iterator, 7]]);
console.log(map.get(NaN), map.get(token), map.get({}), map.has(0), map.size, map.delete(null), map.delete(null), map.set("a", 9).get("a"));
console.log(new Map([["k", { v: 1 }]]), new Set([1, "one"]), new Map(), [...map.values()], [...map.keys()].length, [...map.entries()][0]);
const set = new Set("abca");
for (const item of set) {
  if (item === "a") { set.delete("b"); set.add("d"); }
  console.log(item);
}
set.forEach((value, same, owner) => console.log(value, same, owner === set));
console.log([...set.entries()][0], set.clear(), set.size, new WeakMap([[token, 1]]).get(token), new WeakSet([token]).has(token));
attempt(() => Map());
attempt(() => new Map([1]));
attempt(() => new WeakSet().add(1));
attempt(() => Map.prototype.get.call(set, 1));
attempt(() => map.forEach(1));
const list = [3, 1, 10, 2];
console.log([...list].sort(), list.toSorted((a, b) => a - b), list.toReversed(), list.at(-1), list.slice(1, -1), list.concat(5, [6]));
console.log(list.find((n) => n > 3), list.findIndex((n) => n < 0), list.findLast((n) => n > 2), list.some((n) => n > 9), list.every((n) => n > 1));
console.log(list.reduce((a, b) => a + b), list.reduceRight((a, b) => a + b, ""), list.flatMap((n) => [n, [n]]).flat().length, list.lastIndexOf(1), [NaN].includes(NaN));
console.log(list.splice(1, 2, "x"), list.reverse(), list.unshift(0, -1), list.shift(), list.pop(), list.join("-"), [].pop(), [].shift());
console.log(Array.from({ length: 2 }, (_, i) => i), Array.of(7), Array(2).fill(0), Array(1, 2), [...["a"].entries()], [...["a"].keys()], `${[1, [2, null]]}`);
const sparse = [1, , 3];
sparse[5] = 6;
delete sparse[0];
sparse.extra = true;
console.log(sparse, 1 in sparse, Object.keys(sparse), sparse.map((n) => n * 2), (sparse.length = 3), sparse[5]);
attempt(() => (sparse.length = -1));
attempt(() => new Array(1.5));
attempt(() => [].reduce((a) => a));
attempt(() => Object.freeze([1]).push(2));
console.log(Array.from({ length: 30 }, (_, i) => i * 7).join().length, ["a long piece of text".repeat(2), "another long piece of text".repeat(2)]);
// @expect 2 3 undefined true 7 true false 9
// @expect Map(1) { 'k' => { v: 1 } } Set(2) { 1, 'one' } Map(0) {} [ 9, 2, 3, 4, 5, 7 ] 6 [ 'a', 9 ]
// @expect a
// @expect c
// @expect d
// @expect a a true
// @expect c c true
// @expect d d true
// @expect [ 'a', 'a' ] undefined 0 1 true
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect [ 1, 10, 2, 3 ] [ 1, 2, 3, 10 ] [ 2, 10, 1, 3 ] 2 [ 1, 10 ] [ 3, 1, 10, 2, 5, 6 ]
// @expect 10 -1 10 true false
// @expect 16 21013 8 1 true
// @expect [ 1, 10 ] [ -1, 2, 'x' ] 5 0 3 -1-2-x undefined undefined
// @expect [ 0, 1 ] [ 7 ] [ 0, 0 ] [ 1, 2 ] [ [ 0, 'a' ] ] [ 0 ] 1,2,
// @expect [ <2 empty items>, 3, extra: true ] false [ '2', '5', 'extra' ] [ <2 empty items>, 6, <2 empty items>, 12 ] 3 undefined
// @expect RangeError
// @expect RangeError
// @expect TypeError
// @expect TypeError
// @expect 102 [
// @expect "  'a long piece of texta long piece of text',"
// @expect "  'another long piece of textanother long piece of text'"
// @expect ]
