// A frame that falls due during a busy task has to wait for its end.
// @profile browser
// @rule frame-timing
requestAnimationFrame(() => {
  requestAnimationFrame(() => console.log("frame"));
  setTimeout(() => {
    const start = new Date();
    while (new Date() - start < 40);
    console.log("busy task ends");
  }, 0);
});
// @expect busy task ends
// @expect frame
