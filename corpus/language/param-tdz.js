// A parameter cannot be read in its own default.
// @profile ecmascript
// @rule run-to-completion
let x=1; function f(x=x){} try{f()}catch(e){console.log(e.name)}
// @expect ReferenceError
