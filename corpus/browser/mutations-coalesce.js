// Mutations share the microtask of the first one until that starts.
// @profile browser
// @rule mutation-coalesce
const text = document.createTextNode("");
new MutationObserver((records) => console.log("records " + records.length)).observe(text, { characterData: true });
text.data = "a";
queueMicrotask(() => { console.log("microtask"); text.data = "c"; });
text.data = "b";
// @expect records 2
// @expect microtask
// @expect records 1
