// Firefox 153.9 never calls the thenable if nothing uses the promise that `then` returned.
// @profile ecmascript
// @rule exactly-once
Promise.resolve().then(() => ({ then() { console.log("then"); } }));
// @expect then
