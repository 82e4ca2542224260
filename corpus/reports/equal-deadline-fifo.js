// Enough equal timers to upset a heap that has no tie-break.
// @profile node
// @rule list-fifo
// @report LadybirdBrowser/ladybird#6260
for (const name of ["a", "b", "c", "d", "e", "f", "g"]) setTimeout(() => console.log(name), 6);
// @expect a
// @expect b
// @expect c
// @expect d
// @expect e
// @expect f
// @expect g
