// On a real clock, time passes during a callback without the loop being told.
// @profile cpp
// @rule deadline-order
cpp.use_real_clock(1);
cpp.queue_task(() => {
  for (let i = 0; i < 16; i++) cpp.set_timeout(2, () => {});
  cpp.set_timeout(10, () => console.log("A"));
  cpp.work(50000);
  cpp.set_timeout(1, () => console.log("C"));
  cpp.set_timeout(0, () => console.log("B"));
});
// @expect A
// @expect B
// @expect C
