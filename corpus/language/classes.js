// Classes: fields, private members, accessors, statics and inheritance.
// @profile ecmascript
// @rule run-to-completion
const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.name); } };
class Queue {
  static made = 0;
  static #tag = "queue";
  static { Queue.first = new Queue("first"); }
  #items = [];
  ["computed" + 1] = () => this.name;
  constructor(name) { this.name = name; this.made = ++Queue.made; this.by = new.target.name; }
  get size() { return this.#items.length; }
  set size(length) { this.#items.length = length; }
  get #last() { return this.#items.at(-1); }
  set #last(item) { this.#items[this.size - 1] = item; }
  #describe() { return `${Queue.#tag} ${this.name} ends in ${this.#last}`; }
  push(...items) { this.#items.push(...items); this.#last += "!"; return this; }
  toString() { return this.#describe(); }
  *[Symbol.iterator]() { yield* this.#items; }
  static holds(value) { return #items in value; }
  static async create(name) { return new this(await name); }
}
class Bounded extends Queue {
  limit = 2;
  push(...items) { super.push(...items); if (super.size > this.limit) this.size = this.limit; return this; }
  static create(name) { return super.create(name + "?"); }
}
const bounded = new Bounded("b").push("x", "y", "z");
console.log(`${bounded}`, [...bounded], bounded.computed1(), bounded.by, Queue.first.made);
console.log(bounded instanceof Queue, Queue.holds(bounded), Queue.holds({}), Object.keys(bounded));
console.log(bounded, Queue, Bounded, class {});
Bounded.create("later").then((queue) => console.log(queue.name, queue.constructor.name));
attempt(() => Queue());
attempt(() => Queue.prototype.push.call({}));
attempt(() => new (class extends Queue { constructor() { this.name = 1; } })());
attempt(() => new (class extends Queue { constructor() { super(); super(); } })());
attempt(() => new (class extends Queue { constructor() {} })());
attempt(() => new (class extends Queue { constructor() { return 1; } })());
attempt(() => new (class { constructor() { return { other: true }; } })());
attempt(() => class extends 3 {});
attempt(() => new (class extends null {})());
attempt(() => new (class { #method() {} constructor() { this.#method = 1; } })());
attempt(() => new (class { set #only(value) {} constructor() { this.#only; } })());
attempt(() => new (class { #count = 1; next() { return [this.#count++, ++this.#count, this?.#count, (this.#count ??= 9)]; } })().next());
attempt(() => Queue.holds(1));
attempt(() => new Early());
class Early {}
class TimeoutError extends Error {
  constructor(cause) { super("too slow", { cause }); this.name = "TimeoutError"; }
}
const error = new TimeoutError(5);
console.log(error instanceof Error, `${error}`, error.cause, Object.keys(error));
function Old(value) { if (!new.target) return new Old(value); this.value = value; }
Old.prototype.twice = function () { return 2 * this.value; };
console.log(Old(2).twice(), new (Old.bind(null, 4))().twice(), Old(1), Reflect.construct(Old, [5]).value);
console.log(1 instanceof class { static [Symbol.hasInstance](value) { return value === 1; } });
attempt(() => ({}) instanceof {});
attempt(() => new (() => {})());
// @expect queue b ends in y [ 'x', 'y' ] b Bounded 1
// @expect true true false [ 'computed1', 'name', 'made', 'by', 'limit' ]
// @expect Bounded {
// @expect "  computed1: [Function: computed1],"
// @expect "  name: 'b',"
// @expect "  made: 2,"
// @expect "  by: 'Bounded',"
// @expect "  limit: 2"
// @expect } [class Queue] {
// @expect "  made: 2,"
// @expect "  first: Queue {"
// @expect "    computed1: [Function: computed1],"
// @expect "    name: 'first',"
// @expect "    made: 1,"
// @expect "    by: 'Queue'"
// @expect "  }"
// @expect } [class Bounded extends Queue] [class (anonymous)]
// @expect TypeError
// @expect TypeError
// @expect ReferenceError
// @expect ReferenceError
// @expect ReferenceError
// @expect TypeError
// @expect { other: true }
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect [ 1, 3, 3, 3 ]
// @expect TypeError
// @expect ReferenceError
// @expect true TimeoutError: too slow 5 [ 'name' ]
// @expect 4 8 Old { value: 1 } 5
// @expect true
// @expect TypeError
// @expect TypeError
// @expect later? Bounded
