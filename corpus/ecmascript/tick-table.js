// The round in which a handler runs, for each kind of expression. F is fulfilled, R is rejected, and T
// is a thenable that calls back at once.
// @profile ecmascript
// @rule tick-table
const F = Promise.resolve();
const R = Promise.reject();
const T = { then: (resolve) => resolve() };
const nothing = () => {};
let round = 0;
const count = () => { if (++round < 8) queueMicrotask(count); };
queueMicrotask(count);
const rows = {
  "F": F,
  "Promise.resolve(F)": Promise.resolve(F),
  "Promise.reject(F)": Promise.reject(F),
  "async returns a value": (async () => 1)(),
  "async throws": (async () => { throw 1; })(),
  "all([])": Promise.all([]),
  "allSettled([])": Promise.allSettled([]),
  "any([])": Promise.any([]),
  "F.then(f)": F.then(nothing),
  "F.catch(f)": F.catch(nothing),
  "R.catch(f)": R.catch(nothing),
  "finally throws": F.finally(() => { throw 1; }),
  "finally(1)": F.finally(1),
  "resolve(T)": new Promise((resolve) => resolve(T)),
  "async returns T": (async () => T)(),
  "async awaits a value": (async () => { await 1; })(),
  "async awaits R": (async () => { await R; })(),
  "return await F": (async () => await F)(),
  "all([F])": Promise.all([F]),
  "allSettled([R])": Promise.allSettled([R]),
  "race([F])": Promise.race([F]),
  "any([F])": Promise.any([F]),
  "resolve(F)": new Promise((resolve) => resolve(F)),
  "async returns F": (async () => F)(),
  "async awaits T": (async () => { await T; })(),
  "then returns T": F.then(() => T),
  "all([T])": Promise.all([T]),
  "then returns F": F.then(() => F),
  "finally returns a value": F.finally(nothing),
  "finally returns F": F.finally(() => F),
  "finally returns R": F.finally(() => R),
  "finally returns T": F.finally(() => T),
  "race([])": Promise.race([]),
};
for (const [name, promise] of Object.entries(rows)) {
  const report = () => console.log(round + " " + name);
  promise.then(report, report);
}
// @expect 1 F
// @expect 1 Promise.resolve(F)
// @expect 1 Promise.reject(F)
// @expect 1 async returns a value
// @expect 1 async throws
// @expect 1 all([])
// @expect 1 allSettled([])
// @expect 1 any([])
// @expect 2 F.then(f)
// @expect 2 F.catch(f)
// @expect 2 R.catch(f)
// @expect 2 finally throws
// @expect 2 finally(1)
// @expect 2 resolve(T)
// @expect 2 async returns T
// @expect 2 async awaits a value
// @expect 2 async awaits R
// @expect 2 return await F
// @expect 2 all([F])
// @expect 2 allSettled([R])
// @expect 2 race([F])
// @expect 2 any([F])
// @expect 3 resolve(F)
// @expect 3 async returns F
// @expect 3 async awaits T
// @expect 3 then returns T
// @expect 3 all([T])
// @expect 4 then returns F
// @expect 4 finally returns a value
// @expect 4 finally returns F
// @expect 4 finally returns R
// @expect 5 finally returns T
