// Destructuring, defaults, rest and spread, optional chains, and `this`.
// @profile ecmascript
// @rule run-to-completion
const { a, b: [first, , third = 30, ...rest], c = "c" } = { a: 1, b: [10, 20, undefined, 40, 50] };
console.log(a, first, third, rest, c);
let [x, y] = [1, 2];
[x, y] = [y, x];
const sum = (start = 100, ...more) => more.reduce((total, n) => total + n, start);
console.log(x, y, sum(), sum(...[1, 2], 3));
const key = "computed";
const object = { x, [key]: true, ...{ z: 0 }, twice() { return [1].map(() => this.x * 2)[0]; } };
object.x **= 3;
object.missing ??= "filled";
delete object.z;
console.log(object.twice(), object.twice.call({ x: 4 }), object.twice.bind({ x: 5 })(), Object.keys(object));
console.log(object.nothing?.deep.er, object.nothing?.(), "x" in object, [] instanceof Array);
try { object.nothing.deep; } catch (error) { console.log(error instanceof TypeError, error.message); }
try { object.nothing(); } catch (error) { console.log(error.message); }
// @expect 1 10 30 [ 40, 50 ] c
// @expect 2 1 100 6
// @expect 16 8 10 [ 'x', 'computed', 'twice', 'missing' ]
// @expect undefined undefined true true
// @expect true Cannot read properties of undefined (reading 'deep')
// @expect object.nothing is not a function
