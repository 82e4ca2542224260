// A promise that is resolved with itself is rejected. Two that are resolved with each other wait for ever.
// @profile ecmascript
// @rule self-resolution
const itself = Promise.resolve().then(() => itself);
itself.catch((error) => console.log(error.name));
const left = Promise.resolve().then(() => right);
const right = Promise.resolve().then(() => left);
left.then(() => console.log("fulfilled"), () => console.log("rejected"));
// @expect TypeError
