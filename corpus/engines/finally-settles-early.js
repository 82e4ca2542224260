// Bun 1.5.0 settles a finally two jobs early.
// @profile ecmascript
// @rule finally-cost
Promise.resolve().finally(() => {}).then(() => console.log("after finally"));
Promise.resolve().then().then().then(() => console.log("third job"));
// @expect third job
// @expect after finally
