// Each counter keeps its own state, which a timer sees as the script left it.
// @profile browser
// @rule run-to-completion
function makeCounter() {
  let count = 0;
  return () => ++count;
}
const first = makeCounter();
const second = makeCounter();
setTimeout(() => console.log("later", first(), second()), 0);
console.log("now", first(), first(), second());
// @expect now 1 2 1
// @expect later 3 2
