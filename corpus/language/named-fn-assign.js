// Assigning to a function expression's own name does nothing.
// @profile ecmascript
// @rule run-to-completion
var b=10; (function b(){ b=20; console.log(b) })()
// @expect [Function: b]
