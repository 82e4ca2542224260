#include "properties/programs/forms.hpp"

namespace loopcheck {

std::vector<Form> task_forms() {
  using enum Feature;
  constexpr auto kAny = Form::Use::Everywhere;
  const std::string sleep = R"(const timers = require("timers/promises"); )";
  // clang-format off
  return {
      {"setTimeout", {Timeouts}, R"(setTimeout(() => log("a"), 2); setTimeout(() => log("b"), 2); setTimeout(() => log("c"), 3);)"},
      {"microtasks between timers", {Timeouts, Microtasks}, R"(setTimeout(() => queueMicrotask(() => log("job")), 1); setTimeout(() => log("second"), 1);)"},
      {"setTimeout without a delay", {Timeouts}, R"(setTimeout(() => log("a")); setTimeout(() => log("b"), 4);)", kAny, kInBothHosts},
      {"setTimeout, one function twice", {Timeouts}, R"(const twice = () => log("it"); setTimeout(twice, 1); setTimeout(twice, 1);)"},
      {"setTimeout with arguments", {Timeouts}, R"(setTimeout((...values) => log("got:" + values), 1, 1, undefined, 3, 4, 5); setTimeout((...values) => log("none:" + values.length), 1);)", kAny, kInBothHosts},
      {"setTimeout's this", {Timeouts, Events}, R"(setTimeout(function () { "use strict"; log("this:" + (this === window)); }, 1);)", kAny, kInBrowser},
      {"a string as the delay", {Timeouts, OddDelays}, R"(setTimeout(() => log("a"), 5); setTimeout(() => log("b"), "12");)"},
      {"a fraction as the delay", {Timeouts, OddDelays}, R"(setTimeout(() => log("a"), 2.9); setTimeout(() => log("b"), 2);)"},
      {"negative and NaN delays", {Timeouts, OddDelays}, R"(setTimeout(() => log("a"), 0); setTimeout(() => log("b"), -5); setTimeout(() => log("c"), NaN); setTimeout(() => log("d"), null); setTimeout(() => log("e"), 0);)"},
      {"a delay that overflows", {Timeouts, OddDelays, Clears}, R"(const t = setTimeout(() => log("it"), 2147483648); setTimeout(() => clearTimeout(t), 0);)"},
      {"an infinite delay", {Timeouts, OddDelays, Clears}, R"(const t = setTimeout(() => log("it"), Infinity); setTimeout(() => clearTimeout(t), 0);)"},
      {"the longest delay", {Timeouts, OddDelays, Clears}, R"(const t = setTimeout(() => log("never"), 2147483647); setTimeout(() => clearTimeout(t), 5);)"},
      {"clearTimeout", {Timeouts, Clears}, R"(const t = setTimeout(() => log("never"), 1); setTimeout(() => log("other"), 1); clearTimeout(t); clearTimeout(t); clearTimeout();)"},
      {"clearTimeout of a due timer", {Timeouts, Clears}, R"(setTimeout(() => clearTimeout(t), 1); const t = setTimeout(() => log("never"), 1); setTimeout(() => log("third"), 1);)"},
      {"clearTimeout of a timer that has fired", {Timeouts, Clears}, R"(const t = setTimeout(() => setTimeout(() => { setTimeout(() => log("next"), 1); clearTimeout(t); }, 1), 1);)"},
      {"clearInterval of a timeout", {Timeouts, Intervals, Clears}, R"(clearInterval(setTimeout(() => log("never"), 1));)"},
      {"clearTimeout of an interval", {Timeouts, Intervals, Clears}, R"(let n = 0; const t = setInterval(() => { log("I" + n); (n++ === 0 ? clearTimeout : clearInterval)(t); }, 1);)"},
      {"clearTimeout by number", {Timeouts, TimerHandles}, R"(clearTimeout(+setTimeout(() => log("never"), 1));)"},
      {"clearInterval by number", {Intervals, TimerHandles}, R"(const t = setInterval(() => { log("never"); clearInterval(t); }, 1); clearInterval(+t);)"},
      {"close of a timer", {Timeouts, TimerHandles}, R"(setTimeout(() => log("never"), 1).close();)"},
      {"hasRef", {Timeouts, TimerHandles, Unref}, R"(const t = setTimeout(() => {}, 1); log("refs:" + [t.hasRef(), t.unref().hasRef(), t.ref().hasRef()]);)"},
      {"setInterval with arguments", {Intervals}, R"(let n = 0; const t = setInterval((...values) => { log(n + ":" + values); if (++n === 3) clearInterval(t); }, 1, 1, 2, 3, 4, 5);)", kAny, kInBothHosts},
      {"microtasks between repeats", {Intervals, Microtasks}, R"(let n = 0; const t = setInterval(() => { log("I" + n++); queueMicrotask(() => { log("job" + n); if (n >= 2) clearInterval(t); }); }, 1);)", kAny, kInScripts, 0, true},
      {"refresh", {Timeouts, Refresh}, R"(const t = setTimeout(() => log("it"), 12); setTimeout(() => { log("refresh"); t.refresh(); }, 6);)"},
      {"refresh after firing", {Timeouts, Refresh}, R"(let n = 0; const t = setTimeout(() => { log("it" + n); if (n++ === 0) setTimeout(() => t.refresh(), 1); }, 1);)"},
      {"refresh in its own callback", {Timeouts, Refresh}, R"(let n = 0; const t = setTimeout(() => { log("it" + n); if (n++ === 0) t.refresh(); }, 1);)"},
      {"refresh after a clear", {Timeouts, Refresh, Clears}, R"(const t = setTimeout(() => log("never"), 1); clearTimeout(t); t.refresh();)"},
      {"unref of a timer", {Timeouts, Unref}, R"(setTimeout(() => log("it"), 2).unref(); setTimeout(() => {}, 2);)"},
      {"unref of an interval", {Timeouts, Intervals, Unref}, R"(const t = setInterval(() => { log("it"); clearInterval(t); }, 2).unref(); setTimeout(() => {}, 2);)"},
      {"unref of an immediate", {Immediates, Unref}, R"(setImmediate(() => log("it")).unref(); setImmediate(() => {});)"},
      {"setImmediate", {Immediates}, R"(setImmediate(() => { log("a"); setImmediate(() => log("c")); }); setImmediate(() => log("b"));)"},
      {"setImmediate with arguments", {Immediates}, R"(setImmediate((...values) => log("got:" + values), 1, undefined, 3, 4, 5);)", kAny, kInNode},
      {"microtasks between immediates", {Immediates, Microtasks}, R"(setImmediate(() => queueMicrotask(() => log("job"))); setImmediate(() => log("second"));)"},
      {"clearImmediate", {Immediates, Clears}, R"(setImmediate(() => clearImmediate(i)); const i = setImmediate(() => log("never")); clearImmediate(setImmediate(() => log("nor this")));)"},
      {"nextTick", {Ticks}, R"(process.nextTick(() => { log("a"); process.nextTick(() => log("c")); }); process.nextTick(() => log("b"));)"},
      {"nextTick with arguments", {Ticks}, R"(process.nextTick((...values) => log("got:" + values), 1, undefined, 3, 4, 5);)"},
      {"ticks between timers", {Ticks, Timeouts}, R"(setTimeout(() => process.nextTick(() => log("it")), 1); setTimeout(() => log("second"), 1);)"},
      {"readFile", {Io, Immediates, Timeouts}, R"(require("fs").readFile(__filename, () => { setTimeout(() => log("b"), 0); setImmediate(() => log("a")); });)"},
      {"promised setTimeout", {TimersPromises}, sleep + R"(timers.setTimeout(2, "value").then((v) => log("got:" + v)); timers.setTimeout(2).then(() => log("second"));)"},
      {"promised setImmediate", {TimersPromises}, sleep + R"(timers.setImmediate("value").then((v) => log("got:" + v)); timers.scheduler.yield().then(() => log("second"));)"},
      {"promised setInterval", {TimersPromises, InnerTimers, AsyncGenerators}, sleep + R"((async () => { for await (const v of timers.setInterval(2, "value")) { log("got:" + v); break; } })();)"},
      {"promised setTimeout with a signal", {TimersPromises, SleepOptions, Signals, Timeouts}, sleep + R"(const c = new AbortController(); setTimeout(() => c.abort(), 2); timers.setTimeout(2, 0, { signal: c.signal }).then(() => log("never"), (e) => log(e.name));)"},
      {"requestAnimationFrame", {Frames, Microtasks}, R"(requestAnimationFrame(() => { queueMicrotask(() => log("job")); requestAnimationFrame(() => log("next frame")); }); requestAnimationFrame(() => log("b"));)"},
      {"a frame's time", {Frames}, R"(let first; requestAnimationFrame((time) => { first = time; }); requestAnimationFrame((time) => log(typeof time + (time === first)));)"},
      {"cancelAnimationFrame", {Frames, Clears}, R"(requestAnimationFrame(() => cancelAnimationFrame(f)); const f = requestAnimationFrame(() => log("never")); requestAnimationFrame(() => log("third"));)"},
      {"requestIdleCallback", {Idle}, R"(requestIdleCallback((deadline) => log("a" + typeof deadline.timeRemaining)); requestIdleCallback(() => log("b")); requestIdleCallback(() => log("c"), { timeout: 2 });)"},
      {"cancelIdleCallback", {Idle, Clears}, R"(requestIdleCallback(() => cancelIdleCallback(i)); const i = requestIdleCallback(() => log("never"));)"},
      {"fetch", {Fetch}, R"(fetch("data:,").then(() => log("fetched"));)"},
      {"postTask", {PostedTasks}, R"(for (const priority of ["background", "user-visible", "user-blocking"]) scheduler.postTask(() => priority, { priority }).then((v) => log(v));)"},
      {"postTask with a signal", {PostedTasks, Signals}, R"(const c = new TaskController(); c.signal.onprioritychange = () => log("changed"); scheduler.postTask(() => log("a"), { signal: c.signal }); scheduler.postTask(() => log("b")); c.setPriority("background");)"},
      {"scheduler.yield", {PostedTasks, Async}, R"(scheduler.postTask(async () => { await scheduler.yield(); log("a"); }); scheduler.postTask(() => log("b"));)"},
  };
  // clang-format on
}

}  // namespace loopcheck
