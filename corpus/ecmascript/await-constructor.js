// A promise whose constructor was replaced is awaited as a thenable.
// @profile ecmascript
// @rule foreign-promise
const p=Promise.resolve(); p.constructor=function(){}; (async()=>{await p; console.log("x")})(); Promise.resolve().then(()=>console.log(1)).then(()=>console.log(2)).then(()=>console.log(3))
// @expect 1
// @expect 2
// @expect x
// @expect 3
