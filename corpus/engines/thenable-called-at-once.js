// zone.js 0.16.4 calls the thenable at once.
// @profile ecmascript
// @rule run-to-completion
Promise.resolve({ then() { console.log("then"); } });
console.log("script");
// @expect script
// @expect then
