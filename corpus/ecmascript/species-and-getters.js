// then is read once, species makes the derived promise, and the statics use their receiver.
// @profile ecmascript
// @rule foreign-promise
const attempt = (action) => { try { action(); } catch (error) { console.log(error.name); } };
class Plain extends Promise { static get [Symbol.species]() { return Promise; } }
class Counted extends Promise { constructor(executor) { super(executor); console.log("made"); } }
console.log(Plain.resolve().then() instanceof Plain, Counted.reject(1).catch(() => {}) instanceof Counted);
Promise.resolve({ get then() { console.log("read"); return (resolve) => resolve(1); } }).then(() => console.log("adopted"));
Promise.resolve({ get then() { throw "from the getter"; } }).catch((error) => console.log(error));
Counted.all([1]).finally(() => console.log("finally"));
Plain.race([Plain.resolve("race")]).then((value) => console.log(value));
Plain.any([]).catch((error) => console.log(error.name));
Promise.allSettled(1).catch((error) => console.log(error.name));
attempt(() => Promise.resolve.call(1));
attempt(() => Promise.resolve.call(function () {}));
attempt(() => Promise.reject.call(function (run) { run(() => {}, () => {}); run(() => {}, () => {}); }));
attempt(() => Promise.prototype.then.call({}));
attempt(() => Object.assign(Promise.resolve(), { constructor: 1 }).then());
attempt(() => Object.assign(Promise.resolve(), { constructor: { [Symbol.species]: 1 } }).finally());
attempt(() => Promise(() => {}));
attempt(() => new Promise(1));
for (let chain = Promise.resolve(), round = 1; round <= 5; round++) chain = chain.then(() => console.log("round", round));
// @expect made
// @expect made
// @expect false true
// @expect read
// @expect made
// @expect made
// @expect made
// @expect made
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect TypeError
// @expect from the getter
// @expect AggregateError
// @expect TypeError
// @expect round 1
// @expect adopted
// @expect finally
// @expect made
// @expect made
// @expect race
// @expect round 2
// @expect made
// @expect round 3
// @expect round 4
// @expect round 5
