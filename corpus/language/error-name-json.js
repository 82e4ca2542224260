// A name that is assigned to an error is its own, and enumerable.
// @profile ecmascript
// @rule run-to-completion
const e=new Error("boom"); e.name="TimeoutError"; console.log(JSON.stringify(e))
// @expect {"name":"TimeoutError"}
