// The pinned policy goes by deadline. A browser may hold the shorter timer back.
// @profile browser
// @rule timer-other-pairs
setTimeout(() => console.log("long"), 30);
setTimeout(() => console.log("short"), 5);
// @expect short
// @expect long
