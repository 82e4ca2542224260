// Generators and the iterator protocol, with every way to leave a loop.
// @profile ecmascript
// @rule run-to-completion
const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.name ?? error); } };
function* counter(name) {
  try {
    const got = yield 1;
    yield got;
    return "end";
  } catch (error) {
    yield "caught " + error;
  } finally {
    console.log("cleanup", name);
  }
}
const steps = counter("steps");
console.log(steps.next(), steps.next("sent"), steps.next(), steps.next(), steps);
const thrown = counter("thrown");
console.log(thrown.next(), thrown.throw("x"), thrown.return(7), thrown.return(8), counter("unstarted").return(1));
attempt(() => counter("unstarted").throw("at once"));
function* outer(inner) { console.log("result", yield* inner); }
console.log([...outer(counter("spread"))], [...outer("a😀")]);
for (const request of ["throw", "return"]) {
  const delegating = outer(counter(request));
  console.log(delegating.next(), delegating[request]("y"));
  const overArray = outer([1, 2]);
  overArray.next();
  attempt(() => overArray[request]("z"));
}
const [first] = counter("pattern");
const [, second = "default", ...rest] = counter("rest");
console.log(first, second, rest);
rows: for (const row of counter("rows")) {
  for (const cell of counter("cells")) {
    if (row === 1) continue rows;
    break rows;
  }
}
attempt(() => { for (const item of counter("returned")) return item; });
attempt(() => { for (const item of counter("failed")) throw "from the body"; });
block: { console.log("in"); break block; }
const running = (function* () { yield running.next(); })();
attempt(() => running.next());
attempt(() => steps.next.call({}));
const iterable = (iterator) => ({ [Symbol.iterator]: () => iterator });
attempt(() => [...iterable(1)]);
attempt(() => [...iterable({ next: () => 1 })]);
attempt(() => [...{}]);
attempt(() => { for (const item of iterable({ next: () => ({}), return: () => 1 })) break; });
attempt(() => { for (const item of iterable({ next: () => ({}), return() { throw "lost"; } })) throw "kept"; });
function sum() { return [arguments.length, (() => arguments[1])(), Math.max(...arguments)]; }
console.log(sum(1, 5, 3));
const child = Object.create({ inherited: 1, shadowed: 2 });
child.shadowed = child[1] = child.gone = 3;
for (const key in child) { delete child.gone; console.log(key); }
for (var index in ["a", "b"]) total = index;
for (index in null);
console.log(total, globalThis.total, delete globalThis.total, typeof total);
attempt(() => { "use strict"; total = 1; });
// @expect cleanup steps
// @expect { value: 1, done: false } { value: 'sent', done: false } { value: 'end', done: true } { value: undefined, done: true } Object [Generator] {}
// @expect cleanup thrown
// @expect { value: 1, done: false } { value: 'caught x', done: false } { value: 7, done: true } { value: 8, done: true } { value: 1, done: true }
// @expect at once
// @expect cleanup spread
// @expect result end
// @expect result undefined
// @expect [ 1, undefined ] [ 'a', '😀' ]
// @expect { value: 1, done: false } { value: 'caught y', done: false }
// @expect TypeError
// @expect cleanup return
// @expect { value: 1, done: false } { value: 'y', done: true }
// @expect { value: 'z', done: true }
// @expect cleanup pattern
// @expect cleanup rest
// @expect 1 default []
// @expect cleanup cells
// @expect cleanup cells
// @expect cleanup rows
// @expect cleanup returned
// @expect 1
// @expect cleanup failed
// @expect from the body
// @expect in
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect kept
// @expect [ 3, 5, 5 ]
// @expect 1
// @expect shadowed
// @expect inherited
// @expect 1 1 true undefined
// @expect ReferenceError
