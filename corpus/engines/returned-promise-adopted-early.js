// core-js 3.52.0 and zone.js 0.16.4 adopt the returned promise early.
// @profile ecmascript
// @rule resolve-thenable
Promise.resolve().then().then().then().then(() => console.log("fourth job"));
Promise.resolve().then(() => Promise.resolve()).then(() => console.log("adopted"));
// @expect fourth job
// @expect adopted
