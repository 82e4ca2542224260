// Descriptors, prototypes, symbols and conversions.
// @profile ecmascript
// @rule run-to-completion
"use strict";
const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.name); } };
const key = Symbol("key");
const object = { __proto__: { base: 1 }, b: 1, 2: 1, [key]: 3, get twice() { return 2 * this.b; }, set twice(value) { this.b = value / 2; }, up() { return super.base; } };
object.twice = 8;
console.log(object.b, object.twice, object.up(), Reflect.ownKeys(object), Object.getOwnPropertySymbols(object), { ...object }[key]);
console.log(key.toString(), key.description, typeof key, Symbol.for("a") === Symbol.for("a"), Symbol().description, String(key));
attempt(() => `${key}`);
attempt(() => +key);
attempt(() => new Symbol());
Object.defineProperty(object, "fixed", { value: 1 });
Object.defineProperties(object, { read: { get: () => 5, configurable: true }, loose: { value: 1, writable: true } });
console.log(Object.getOwnPropertyDescriptor(object, "fixed"), Object.getOwnPropertyDescriptor(object, "read"), Object.getOwnPropertyDescriptor(object, "none"));
attempt(() => (object.fixed = 2));
attempt(() => (object.read = 2));
attempt(() => delete object.fixed);
attempt(() => (Object.create(object).fixed = 2));
for (const change of [{ value: 1 }, { value: 2 }, { writable: true }, { enumerable: true }, { configurable: true }, { get() {} }, { get: 1 }, { get() {}, value: 1 }, 1])
  attempt(() => Object.defineProperty(object, "fixed", change).fixed);
attempt(() => Object.defineProperty(object, "read", { value: 6 }).read);
attempt(() => Object.defineProperty(object, "loose", { set(value) {} }));
console.log(Object.getOwnPropertyNames(object), object.propertyIsEnumerable("fixed"), Object.hasOwn(object, "base"), object.hasOwnProperty("b"), "base" in object);
for (const lock of [Object.preventExtensions, Object.seal, Object.freeze]) {
  const locked = lock({ a: 1 });
  console.log(Object.isExtensible(locked), Object.isSealed(locked), Object.isFrozen(locked), lock(1));
  attempt(() => (locked.a = 2));
  attempt(() => (locked.b = 2));
  attempt(() => Object.setPrototypeOf(locked, null));
}
const bare = Object.create(null, { a: { value: 1, enumerable: true } });
console.log(bare, Object.getPrototypeOf(bare), Object.prototype.isPrototypeOf(object), Object.prototype.isPrototypeOf(bare));
attempt(() => `${bare}`);
attempt(() => Object.setPrototypeOf(Object.getPrototypeOf(object), object));
attempt(() => Object.create(1));
console.log(Object.assign({ a: 1 }, null, { b: 2 }), Object.fromEntries([["x", 1]]), Object.entries({ y: 2 }), Object.values({ z: 3 }), Object.is(0, -0));
console.log([null, undefined, [], () => {}, new Error(), Promise.resolve(), { [Symbol.toStringTag]: "Own" }, 1, "", true].map((value) => Object.prototype.toString.call(value)).join());
const money = { [Symbol.toPrimitive]: (hint) => (hint === "number" ? 5 : hint) };
console.log(+money, `${money}`, money + "", { valueOf: () => 2 } * 3, money == "default", [1] == 1, null == 0, "1" == true);
attempt(() => +{ [Symbol.toPrimitive]: () => ({}) });
attempt(() => "a" in 1);
attempt(() => ("text".length = 1));
attempt(() => null[key]);
attempt(() => (undefined.a = 1));
console.log(JSON.stringify({ a: [undefined, () => {}, NaN], toJSON: undefined, b: { toJSON: (name) => name }, [key]: 1, c: "\n\"\u0001" }));
console.log(JSON.stringify({ a: [1, {}], b: [] }, null, 1).split("\n").join("|"), JSON.stringify([1], null, "--").length, JSON.stringify(undefined));
const cycle = { list: [] };
cycle.list.push(cycle);
attempt(() => JSON.stringify(cycle));
console.log(cycle, { get a() {}, set b(value) {}, get c() {}, set c(value) {} }, { deep: { deeper: { deepest: { lost: 1 } } } });
const named = function (a, b = 1, c) {};
console.log(named.name, named.length, named.bind(null, 1).name, named.bind(null, 1).length, Reflect.apply(Math.min, null, [2, 1]), { [key]() {} }[key].name);
console.log(new AggregateError([1], "all").errors, Error("plain").message, `${new RangeError()}`, Error.prototype.toString.call({ name: "", message: "bare" }));
// @expect 4 8 1 [ '2', 'b', 'twice', 'up', Symbol(key) ] [ Symbol(key) ] 3
// @expect Symbol(key) key symbol true undefined Symbol(key)
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect { value: 1, writable: false, enumerable: false, configurable: false } {
// @expect "  get: [Function: get],"
// @expect "  set: undefined,"
// @expect "  enumerable: false,"
// @expect "  configurable: true"
// @expect } undefined
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect 1
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect 6
// @expect TypeError
// @expect [
// @expect "  '2',     'b',"
// @expect "  'twice', 'up',"
// @expect "  'fixed', 'read',"
// @expect "  'loose'"
// @expect ] false false true true
// @expect false false false 1
// @expect 2
// @expect TypeError
// @expect TypeError
// @expect false true false 1
// @expect 2
// @expect TypeError
// @expect TypeError
// @expect false true true 1
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect [Object: null prototype] { a: 1 } null true false
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect { a: 1, b: 2 } { x: 1 } [ [ 'y', 2 ] ] [ 3 ] false
// @expect [object Null],[object Undefined],[object Array],[object Function],[object Error],[object Promise],[object Own],[object Number],[object String],[object Boolean]
// @expect 5 string default 6 true true false true
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect {"a":[null,null,null],"b":"b","c":"\n\"\u0001"}
// @expect {| "a": [|  1,|  {}| ],| "b": []|} 7 undefined
// @expect TypeError
// @expect <ref *1> { list: [ [Circular *1] ] } { a: [Getter], b: [Setter], c: [Getter/Setter] } { deep: { deeper: { deepest: [Object] } } }
// @expect named 1 bound named 0 1 [key]
// @expect [ 1 ] plain RangeError bare
