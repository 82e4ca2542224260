#include <fmt/format.h>

#include "properties/programs/forms.hpp"

namespace loopcheck {
namespace {

// clang-format off
void add_long_waits(std::vector<Form>& forms) {
  using enum Feature;
  using enum Form::Use;
  // A timer that is punctual shows that one that is not is the engine's doing.
  const std::string control = R"(setTimeout(() => log("control"), 5);)";
  for (const int delay : {2100, 1100, 400, 70})
    forms.push_back({fmt::format("a wait of {} ms", delay), {Timeouts}, fmt::format(R"(setTimeout(() => log("long"), {}); )", delay) + control, Alone});
  forms.insert(forms.end(), {
      {"a slow interval", {Timeouts, Intervals}, R"(let n = 0; const t = setInterval(() => { log("I" + n); if (++n === 3) clearInterval(t); }, 130); )" + control, Alone},
      {"a shorter timer, set later", {Timeouts}, R"(setTimeout(() => log("long"), 400); setTimeout(() => setTimeout(() => log("short"), 20), 5);)", Alone},
      {"the earliest timer is cleared", {Timeouts, Clears}, R"(const t = setTimeout(() => log("never"), 10); setTimeout(() => log("b"), 40); setTimeout(() => log("c"), 300); setTimeout(() => clearTimeout(t), 1);)", Alone},
      {"timers that are all overdue", {Timeouts, BusyWaits}, R"(for (let i = 1; i < 9; i++) setTimeout(() => log("T" + i), i); const end = Date.now() + 12; while (Date.now() < end);)", Alone},
      {"an interval that is held up", {Intervals, Microtasks, BusyWaits}, R"(let n = 0; const t = setInterval(() => { const own = n++; log("I" + own); queueMicrotask(() => log("job" + own)); if (n === 3) clearInterval(t); }, 5); const end = Date.now() + 18; while (Date.now() < end);)", Alone},
      {"300 timers with rising delays", {Timeouts, Bursts}, R"(for (let i = 0; i < 300; i++) setTimeout(() => log("T" + i), i);)", Alone},
      {"nested timers", {Timeouts, Relays}, R"(const nest = (n) => { log("T" + n); if (n < 12) setTimeout(() => nest(n + 1), 0); }; nest(0);)", Alone},
      {"timers that are not nested", {Timeouts, WindowMessages}, R"(let n = 0; onmessage = () => { log("M" + n); if (n < 24) setTimeout(() => postMessage(0, "*"), n++ % 2 * 5); }; postMessage(0, "*");)", Alone},
      {"deadlines past 32 bits", {Timeouts, LongDelays}, R"(const far = (n) => { log("T" + n); setTimeout(() => log("near" + n), 3); if (n < 3) setTimeout(() => far(n + 1), 2147483647); }; far(0);)", Whole},
      {"delays past 31 bits", {Timeouts, LongDelays}, R"(for (const delay of [5, 2147483648, 4294967295, 4294967296]) setTimeout(() => log("T" + delay), delay);)", Whole, kInCore},
  });
}

void add_long_queues(std::vector<Form>& forms, int length) {
  using enum Feature;
  using enum Form::Use;
  const std::vector<Form> queues{
      {"microtasks", {Microtasks}, R"(for (let i = 0; i < LENGTH; i++) queueMicrotask(() => log("m" + i));)"},
      {"microtasks from a microtask", {Microtasks}, R"(for (let i = 0; i < 3; i++) queueMicrotask(() => {}); queueMicrotask(() => { for (let i = 0; i < LENGTH; i++) queueMicrotask(() => log("m" + i)); });)"},
      {"reactions to one promise", {Promises}, R"(const p = Promise.resolve().then(); for (let i = 0; i < LENGTH; i++) p.then(() => log("t" + i));)"},
      {"inputs of Promise.all", {Promises, Combinators}, R"(const inputs = []; for (let i = 0; i < LENGTH; i++) inputs.push(i); Promise.all(inputs).then((v) => log("all" + v.length + v.every((n, i) => n === i)));)"},
      {"ticks", {Ticks}, R"(for (let i = 0; i < LENGTH; i++) process.nextTick(() => log("N" + i));)"},
      {"immediates", {Immediates}, R"(for (let i = 0; i < LENGTH; i++) setImmediate(() => log("S" + i));)"},
      {"timers", {Timeouts}, R"(for (let i = 0; i < LENGTH; i++) setTimeout(() => log("T" + i), 2);)"},
      {"timers, most of them cleared", {Timeouts, Clears}, R"(for (let i = 0; i < LENGTH; i++) { const t = setTimeout(() => log("T" + i), 2); if (i % 16 > 0) clearTimeout(t); })"},
      {"messages in Node", {Ports}, R"(const { port1, port2 } = new (require("worker_threads").MessageChannel)(); port1.onmessage = (e) => (e.data < 0 ? port1.close() : log("P" + e.data)); for (let i = 0; i < LENGTH; i++) port2.postMessage(i); port2.postMessage(-1);)", Whole, kInNode},
      {"messages", {Ports}, R"(const { port1, port2 } = new MessageChannel(); port1.onmessage = (e) => log("P" + e.data); for (let i = 0; i < LENGTH; i++) port2.postMessage(i);)", Whole, kInBrowser},
      {"frame callbacks", {Frames}, R"(for (let i = 0; i < LENGTH; i++) requestAnimationFrame(() => log("F" + i));)"},
  };
  const std::vector<Form> drains{
      {"microtasks", {Microtasks}, "queueMicrotask"}, {"reactions", {Promises}, "Promise.resolve().then"}, {"ticks", {Ticks}, "process.nextTick"}};
  const std::vector<Form> tasks{{"a timer", {Timeouts}, "setTimeout"}, {"an immediate", {Immediates}, "setImmediate"}};
  for (Form form : queues) {
    form.text.replace(form.text.find("LENGTH"), 6, std::to_string(length));
    forms.push_back({fmt::format("{} {}", length, form.name), form.needs, form.text, Whole, form.profiles});
    forms.back().needs.push_back(Bursts);
    if (form.needs[0] == Timeouts || form.needs[0] == Immediates) forms.back().queued_tasks = length;
  }
  for (const Form& job : drains) {
    for (const Form& task : tasks) {
      forms.push_back({fmt::format("a drain of {} {} before {}", length, job.name, task.name), {job.needs[0], task.needs[0], Relays},
          fmt::format(R"(let n = 0; {}(() => log("task")); const next = () => (++n < {} ? void {}(next) : log("drained")); next();)", task.text, length, job.text), Whole});
    }
  }
}

// A random program makes two kinds of work ready at once only by luck, and an engine then shows a
// fault in their order only when it loses a race. These wait until both are ready.
void add_races(std::vector<Form>& forms) {
  using enum Feature;
  using enum Form::Use;
  const std::vector<Form> racers{
      {"a timer", {Timeouts}, R"(setTimeout(() => log("timer"), 0);)"},
      {"a request", {Io}, R"(require("fs").stat(__filename, () => log("stat"));)"},
      {"a message", {Ports}, R"(const channel = new (require("worker_threads").MessageChannel)(); channel.port1.on("message", () => { log("message"); channel.port1.close(); }); channel.port2.postMessage(0);)"}};
  const std::vector<Form> places{
      {"the script", {Ticks}, "{}"},
      {"an immediate", {Immediates}, "setImmediate(() => {{ {} }});"},
      {"a timer", {Timeouts}, "setTimeout(() => {{ {} }}, 0);"},
      {"I/O", {Io}, R"(require("fs").stat(__filename, () => {{ {} }});)"}};
  const std::string rivals = R"(setImmediate(() => log("immediate")); process.nextTick(() => log("tick")); Promise.resolve().then().then().then().then(() => log("job")); const end = Date.now() + 10; while (Date.now() < end);)";
  forms.push_back({"a timer races in a module", {Timeouts, Immediates, Ticks, Promises, BusyWaits}, racers[0].text + rivals, AloneAsModule});
  for (const Form& place : places) {
    for (const Form& racer : racers) {
      forms.push_back({racer.name + " races in " + place.name, {racer.needs[0], place.needs[0], Immediates, Ticks, Promises, BusyWaits},
          fmt::format(fmt::runtime(place.text), racer.text + rivals), Alone});
    }
  }
}

void add_starts_and_ends(std::vector<Form>& forms) {
  using enum Feature;
  using enum Form::Use;
  const std::string rivals = R"(process.nextTick(() => log("tick")); Promise.resolve().then(() => log("r1")).then(() => log("r2")); )";
  forms.insert(forms.end(), {
      {"the start of a script", {Ticks, Promises}, rivals, Alone},
      {"the start of a module", {Ticks, Promises}, rivals, AloneAsModule},
      {"top-level await", {Ticks, Promises, TopLevelAwait}, rivals + R"(await 0; log("resumed");)", AloneAsModule},
      {"an unref'd timer is left", {Timeouts, Unref}, R"(setTimeout(() => log("never"), 300).unref(); setTimeout(() => log("last"), 1);)", Alone},
      {"an unref'd interval is left", {Timeouts, Intervals, Unref}, R"(const t = setInterval(() => { log("never"); clearInterval(t); }, 300).unref(); setTimeout(() => log("last"), 1);)", Alone},
      {"only an unref'd timer is set", {Timeouts, Unref}, R"(setTimeout(() => log("never"), 60).unref();)", Alone},
      {"only an unref'd interval is set", {Intervals, Unref}, R"(const t = setInterval(() => { log("never"); clearInterval(t); }, 60).unref();)", Alone},
      {"an unref'd sleep is left", {TimersPromises, SleepOptions, Unref}, R"(require("timers/promises").setTimeout(300, 0, { ref: false }).then(() => log("never"));)", Alone},
      {"ref undoes unref", {Timeouts, Unref}, R"(setTimeout(() => log("it"), 60).unref().unref().ref();)", Alone},
      {"a throw ends the process", {Timeouts, FatalErrors}, R"(setTimeout(() => { log("last"); throw "e"; }, 1); setTimeout(() => log("never"), 1);)", Alone},
      {"a rejection ends the process", {Timeouts, UnhandledRejections, FatalErrors}, R"(Promise.reject("e"); setTimeout(() => log("never"), 60);)", Alone},
      {"a rejection becomes an exception", {UnhandledRejections, FatalErrors}, R"(process.on("uncaughtException", (e, origin) => log(origin)); Promise.reject("e");)", Alone},
      {"beforeExit", {ExitEvents, Timeouts}, R"(let n = 0; process.on("beforeExit", () => { log("before" + n); if (n++ === 0) setTimeout(() => log("more"), 1); }); process.exitCode = 4; process.once("exit", (code) => log("exit" + code));)", Alone},
      {"process.exit", {ExitEvents, Immediates}, R"(const f = () => log("never"); process.on("exit", f).off("exit", f).on("exit", f).removeListener("exit", f).on("exit", (code) => log("exit" + code)); setImmediate(() => process.exit(5)); setImmediate(f);)", Alone},
      {"the page loads", {LoadEvents}, R"(onload = () => log("load"); document.addEventListener("DOMContentLoaded", () => log("content"));)", Whole},
  });
}
// clang-format on

}  // namespace

std::vector<Form> whole_programs() {
  std::vector<Form> forms;
  add_long_waits(forms);
  add_starts_and_ends(forms);
  add_long_queues(forms, 300);
  add_races(forms);
  add_long_queues(forms, 10'500);
  return forms;
}

}  // namespace loopcheck
