// Node's assert, as bug reports use it.
// @profile node
// @rule run-to-completion
const assert = require("node:assert");
const attempt = (action) => { try { action(); console.log("holds"); } catch (error) { console.log(error.name, error.code); } };
attempt(() => assert(1));
attempt(() => assert.ok(0));
attempt(() => assert.equal(1, "1"));
attempt(() => assert.strict.equal(1, "1"));
attempt(() => assert.notStrictEqual(NaN, NaN));
attempt(() => assert.deepStrictEqual({ a: [1, { b: 2 }] }, { a: [1, { b: 2 }] }));
attempt(() => assert.deepStrictEqual(["a", "b"], ["b", "a"]));
attempt(() => assert.deepEqual([1], ["1"]));
attempt(() => assert.throws(() => null.a, TypeError));
attempt(() => assert.throws(() => {}));
try { assert.fail("own message"); } catch (error) { console.log(error.message); }
assert.rejects(Promise.reject(new Error("no")), { message: "no" }).then(() => console.log("rejected"));
for (let chain = Promise.resolve(), round = 1; round <= 5; round++) chain = chain.then(() => console.log("round", round));
// @expect holds
// @expect AssertionError ERR_ASSERTION
// @expect holds
// @expect AssertionError ERR_ASSERTION
// @expect AssertionError ERR_ASSERTION
// @expect holds
// @expect AssertionError ERR_ASSERTION
// @expect holds
// @expect holds
// @expect AssertionError ERR_ASSERTION
// @expect own message
// @expect round 1
// @expect round 2
// @expect rejected
// @expect round 3
// @expect round 4
// @expect round 5
