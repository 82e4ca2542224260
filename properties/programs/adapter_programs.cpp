#include "properties/programs/forms.hpp"

namespace loopcheck {

// A C++ loop is given a small budget of random programs, above all on a real clock. These make sure
// of the faults that such loops have.
std::vector<Form> adapter_programs() {
  using enum Feature;
  constexpr auto kOnce = Form::Use::Whole;
  const std::string pair =
      "let ok, no; const p = new Promise((f, r) => { ok = f; no = r; }); const watch = () => "
      R"(p.then(() => log("fulfilled"), () => log("rejected")); )";
  const std::string pending = "let finish; const q = new Promise((f) => { finish = f; }); ";
  const std::string spin = "const end = Date.now() + 12; while (Date.now() < end); ";
  // clang-format off
  return {
      {"a task beside a long timer", {Timeouts, Immediates}, R"(setTimeout(() => log("long"), 90); setImmediate(() => setImmediate(() => log("task")));)", kOnce},
      {"a task from a timer, beside a long one", {Timeouts, Immediates}, R"(setTimeout(() => log("long"), 90); setTimeout(() => setImmediate(() => log("task")), 1);)", kOnce},
      {"a job before a task", {Microtasks, Immediates}, R"(setImmediate(() => log("task")); queueMicrotask(() => log("job"));)", kOnce},
      {"nine equal timers", {Timeouts}, R"(setTimeout(() => { for (let i = 0; i < 9; i++) setTimeout(() => log("T" + i), 1); }, 0);)", kOnce},
      {"a timer after slow work", {Timeouts, BusyWaits}, "setTimeout(() => { " + spin + R"(setTimeout(() => log("it"), 15); }, 0);)", kOnce},
      {"a cleared timer's handle, used again", {Timeouts, Clears}, R"(const t = setTimeout(() => setTimeout(() => { for (let i = 0; i < 3; i++) setTimeout(() => log("T" + i), 1); clearTimeout(t); }, 0), 0);)", kOnce},
      {"a restart that outlasts another timer", {Timeouts, Refresh}, R"(const t = setTimeout(() => log("it"), 30); setTimeout(() => t.refresh(), 20); setTimeout(() => log("other"), 40);)", kOnce},
      {"fulfil, then reject", {Promises}, pair + "watch(); ok(); no(); watch();", kOnce},
      {"reject, then fulfil", {Promises}, pair + "watch(); no(); ok(); watch();", kOnce},
      {"fulfil twice", {Promises}, pair + "watch(); ok(); ok();", kOnce},
      {"fulfil after adopting", {Promises}, pair + pending + "watch(); ok(q); ok();", kOnce},
      {"reject after adopting", {Promises}, pair + pending + "watch(); ok(q); no(); finish();", kOnce},
      {"adopt after rejecting", {Promises}, pair + "no(); ok(Promise.resolve()); p.catch(() => {}).then().then().then(watch);", kOnce},
      {"adopt twice", {Promises}, pair + pending + "watch(); ok(q); ok(Promise.resolve());", kOnce},
      {"adopt itself", {Promises}, pair + "watch(); ok(p);", kOnce},
  };
  // clang-format on
}

}  // namespace loopcheck
