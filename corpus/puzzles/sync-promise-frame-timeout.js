// In the pinned order a frame comes before a zero timeout. Real browsers may swap the two.
// @profile browser
// @rule frame-timing
setTimeout(() => console.log("timeout"), 0);
requestAnimationFrame(() => console.log("frame"));
Promise.resolve().then(() => console.log("promise"));
console.log("synchronous");
// @expect synchronous
// @expect promise
// @expect frame
// @expect timeout
