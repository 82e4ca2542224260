// A thenable is followed from a new job when it resolves a promise, and not at all when it rejects one.
// @profile ecmascript
// @rule resolve-thenable
const thenable = { then(resolve) { console.log("then called"); resolve("inside"); } };
Promise.reject(thenable).catch((reason) => console.log(reason === thenable));
Promise.resolve(thenable).then((value) => console.log(value));
console.log("script");
// @expect script
// @expect true
// @expect then called
// @expect inside
