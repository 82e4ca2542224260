// Hoisting, the temporal dead zone, and a binding per iteration.
// @profile ecmascript
// @rule run-to-completion
console.log(typeof hoisted, early);
var early = 1;
function hoisted() {}
try { late; } catch (error) { console.log(error.name, error.message); }
let late = 2;
const constant = 3;
try { constant = 4; } catch (error) { console.log(error.message); }
const getters = [];
for (let i = 0, step = 1; i < 4; i += step) {
  if (i === 1) continue;
  getters.push(() => i);
}
for (const letter of "a😀") getters.push(() => letter);
{ let late = "inner"; getters.push(() => late); }
console.log(getters.map((get) => get()).join(), late);
const factorial = function self(n) { return n < 2 ? 1 : n * self(n - 1); };
console.log(factorial(10));
// @expect function undefined
// @expect ReferenceError Cannot access 'late' before initialization
// @expect Assignment to constant variable.
// @expect 0,2,3,a,😀,inner 2
// @expect 3628800
