// zone.js 0.16.4 rejects a promise that is already resolved.
// @profile ecmascript
// @rule resolve-once
new Promise((resolve) => {
  resolve(new Promise(() => {}));
  throw "error";
}).catch(() => console.log("rejected"));
console.log("script");
// @expect script
