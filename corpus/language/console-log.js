// console.log lays values out as Node does.
// @profile ecmascript
// @rule run-to-completion
console.log("several", 1, true, null, undefined, "arguments");
console.log([], {}, [1, "two", [3, [4, [5]]]], { a: "it's", "b-c": null, 1: { d: { e: { f: 1 } } } });
console.log("%s is %d years, 100%% %o", "Ada", "36", 1, "extra");
console.log(Array.from({ length: 30 }, (_, i) => i * 7));
console.log(["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta"]);
console.log({ status: "fulfilled", value: "a rather long piece of text", reason: "and another one beside it" });
const cycle = { name: "loop" };
cycle.self = cycle;
console.log(cycle, function named() {}, async () => {}, Promise.resolve([1]), new Promise(() => {}));
console.log();
console.log("two\nlines");
// @expect several 1 true null undefined arguments
// @expect [] {} [ 1, 'two', [ 3, [ 4, [Array] ] ] ] { '1': { d: { e: [Object] } }, a: "it's", 'b-c': null }
// @expect Ada is 36 years, 100% 1 extra
// @expect [
// @expect "    0,   7,  14,  21,  28,  35,  42,  49,"
// @expect "   56,  63,  70,  77,  84,  91,  98, 105,"
// @expect "  112, 119, 126, 133, 140, 147, 154, 161,"
// @expect "  168, 175, 182, 189, 196, 203"
// @expect ]
// @expect [
// @expect "  'alpha',   'beta',"
// @expect "  'gamma',   'delta',"
// @expect "  'epsilon', 'zeta',"
// @expect "  'eta',     'theta'"
// @expect ]
// @expect {
// @expect "  status: 'fulfilled',"
// @expect "  value: 'a rather long piece of text',"
// @expect "  reason: 'and another one beside it'"
// @expect }
// @expect <ref *1> { name: 'loop', self: [Circular *1] } [Function: named] [AsyncFunction (anonymous)] Promise { [ 1 ] } Promise { <pending> }
// @expect ""
// @expect two
// @expect lines
