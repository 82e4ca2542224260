// Requests wait their turn, and each yield, return and request to return costs an await.
// @profile ecmascript
// @rule async-generator
async function* letters() {
  try {
    yield "a";
    yield* (async function* () { yield Promise.resolve("b"); return "inner"; })();
    yield Promise.reject("bad");
  } catch (error) {
    yield "caught " + error;
  } finally {
    await 0;
    console.log("cleanup");
  }
}
const show = (name) => [(result) => console.log(name, result.value, result.done), (error) => console.log(name, "threw", error)];
const generator = letters();
for (const name of ["first", "second", "third"]) generator.next().then(...show(name));
generator.return(Promise.resolve("early")).then(...show("return"));
generator.next().then(...show("after"));
generator.throw("late").then(...show("throw"));
generator.return(Promise.reject("refused")).then(...show("rejected return"));
letters().throw("unstarted").then(...show("unstarted"));
generator.next.call({}).catch((error) => console.log(error.name));
for (let chain = Promise.resolve(), round = 1; round <= 16; round++) chain = chain.then(() => console.log("round", round));
// @expect unstarted threw unstarted
// @expect TypeError
// @expect round 1
// @expect first a false
// @expect round 2
// @expect round 3
// @expect second b false
// @expect round 4
// @expect round 5
// @expect round 6
// @expect round 7
// @expect third caught bad false
// @expect round 8
// @expect cleanup
// @expect round 9
// @expect return early true
// @expect after undefined true
// @expect throw threw late
// @expect round 10
// @expect rejected return threw refused
// @expect round 11
// @expect round 12
// @expect round 13
// @expect round 14
// @expect round 15
// @expect round 16
