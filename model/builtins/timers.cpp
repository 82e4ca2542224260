// Timers, immediates and the clock.
#include <cmath>

#include "model/builtins/events.hpp"
#include "model/builtins/handles.hpp"
#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {
namespace {

/// What Node returns from setTimeout and setImmediate.
template <Class Of>
struct Handle : Object {
  static constexpr Class kClass = Of;
  Handle() : Object(Of) {}

  WorkId work = kNoWork;
  bool has_ref = true;
};
using Timeout = Handle<Class::Timeout>;
using Immediate = Handle<Class::Immediate>;

WorkId start_timer(Runtime& runtime, const char* api, double delay, bool repeats, const Job& job) {
  const Rule rule = runtime.profile == Profile::Node ? Rule::ListFifo : Rule::TimerPair;
  const WorkId work = runtime.enqueue(
      {.source = Source::Timer, .rule = rule, .repeats = repeats, .api = api, .delay = delay}, job);
  runtime.scheduler->set_timer(work, delay, repeats);
  return work;
}

WorkId start_immediate(Runtime& runtime, const Job& job) {
  const Rule rule = runtime.profile == Profile::Node ? Rule::ImmediateBatch : Rule::SourceFifo;
  const WorkId work =
      runtime.enqueue({.source = Source::Immediate, .rule = rule, .api = "setImmediate"}, job);
  runtime.scheduler->queue_task(work, Source::Immediate);
  return work;
}

void set_ref(Runtime& runtime, WorkId work, bool ref) {
  runtime.recorder.record(EventKind::Ref, work, ref ? 1 : 0, Rule::Unref);
  runtime.scheduler->set_ref(work, runtime.recorder.work(work).source, ref);
}

Completion set_timer(const Call& call) {
  Runtime& runtime = call.runtime;
  const bool repeats = call.callee.builtin()->name == "setInterval"_name;
  const char* api = repeats ? "setInterval" : "setTimeout";
  const double delay = call[1].is_undefined() ? 0 : to_number(runtime, call[1]);
  Job job{.callback = call[0], .arguments = runtime.heap.copy(call.from(2))};
  if (runtime.profile == Profile::Node) {
    require_callable(runtime, call[0]);
    if (delay > INT32_MAX)
      runtime.warn("TimeoutOverflowWarning: the delay is over 2147483647, so it counts as 1");
    auto* timeout = runtime.heap.make<Timeout>();
    job.data = timeout;
    timeout->work = start_timer(runtime, api, delay, repeats, job);
    return {timeout};
  }
  if (runtime.profile == Profile::Browser) {
    job.data = &window_of(runtime);
    // A browser evaluates anything else as code, which for undefined does nothing.
    if (call[0].is_nullish()) job.steps = [](Runtime&, const Job&) {};
  } else if (delay < 0 || delay > 0x1p32 || delay != std::trunc(delay)) {
    runtime.refuse("this delay in the core profile", "use whole milliseconds from 0 to 2^32");
  }
  if (job.steps == nullptr && !is_callable(call[0]))
    runtime.refuse("a timer without a function", "pass a function");
  return {number_for(runtime.host.timers, start_timer(runtime, api, delay, repeats, job))};
}

Completion clear_timer(const Call& call) {
  if (const auto* timeout = as<Timeout>(call[0])) {
    cancel(call.runtime, timeout->work);
  } else {
    cancel_numbered(call, call.runtime.host.timers);
  }
  return {};
}

Completion set_immediate(const Call& call) {
  Runtime& runtime = call.runtime;
  auto* immediate = runtime.heap.make<Immediate>();
  immediate->work = start_immediate(runtime, {.callback = require_callable(runtime, call[0]),
                                              .data = immediate,
                                              .arguments = runtime.heap.copy(call.from(1))});
  return {immediate};
}

Completion clear_immediate(const Call& call) {
  if (const auto* immediate = as<Immediate>(call[0])) cancel(call.runtime, immediate->work);
  return {};
}

template <class T>
Completion change_ref(const Call& call) {
  auto& handle = receiver<T>(call);
  handle.has_ref = call.callee.builtin()->name == "ref"_name;
  set_ref(call.runtime, handle.work, handle.has_ref);
  return {call.self};
}

Completion refresh(const Call& call) {
  const WorkId work = receiver<Timeout>(call).work;
  call.runtime.recorder.record(EventKind::Refresh, work, 0, Rule::Refresh);
  call.runtime.scheduler->refresh(work);
  return {call.self};
}

/// setTimeout(delay, value, options) and setImmediate(value, options) of timers/promises.
Completion promise_after(const Call& call) {
  Runtime& runtime = call.runtime;
  const bool is_timer = call.callee.builtin()->name == "setTimeout"_name;
  const Value value = call[is_timer ? 1 : 0];
  const Value options = call[is_timer ? 2 : 1];
  if (is_timer && !call[0].is_undefined() && !call[0].is(Value::Type::Number)) {
    runtime.refuse("a delay that is not a number", "pass the delay first");
  }
  if (!options.is_undefined() && !get(runtime, options, "signal"_name).is_undefined()) {
    runtime.refuse("the `signal` option", "leave it out");
  }
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Job job{.callback = runtime.promises.resolve_function(resolver),
                .arguments = runtime.heap.copy<Value>({&value, 1})};
  const WorkId work = is_timer
                          ? start_timer(runtime, "setTimeout",
                                        call[0].is_undefined() ? 0 : call[0].number(), false, job)
                          : start_immediate(runtime, job);
  if (!options.is_undefined() && strictly_equal(runtime, get(runtime, options, "ref"_name), false))
    set_ref(runtime, work, false);
  return {promise};
}

double date_now(Runtime& runtime) {
  constexpr Millis kEpoch = 1'700'000'000'000;
  const Millis elapsed = runtime.read_clock() / kMicrosPerMilli;
  return static_cast<double>(kEpoch + elapsed);
}

Completion construct_date(const Call& call) {
  if (!call.constructs || !call.arguments.empty())
    call.runtime.refuse("this use of Date", "use `new Date()` or Date.now()");
  return {call.runtime.heap.make<Date>(date_now(call.runtime))};
}

Completion time_of_date(const Call& call) { return {receiver<Date>(call).millis}; }

}  // namespace

void add_timer_builtins(std::vector<Builtin>& all) {
  for (const Class owner : {Class::Global, Class::Timers}) {
    Members(all, owner, kInEveryLoop)
        .function("setTimeout"_name, set_timer)
        .function("setInterval"_name, set_timer)
        .function("clearTimeout"_name, clear_timer)
        .function("clearInterval"_name, clear_timer);
    Members(all, owner, kInNode | kInCore)
        .function("setImmediate"_name, set_immediate)
        .function("clearImmediate"_name, clear_immediate);
  }
  Members(all, Class::Timeout)
      .function("ref"_name, change_ref<Timeout>)
      .function("unref"_name, change_ref<Timeout>)
      .function("refresh"_name, refresh)
      .function("hasRef"_name,
                [](const Call& call) { return Completion{receiver<Timeout>(call).has_ref}; });
  Members(all, Class::Immediate, kInNode)
      .function("ref"_name, change_ref<Immediate>)
      .function("unref"_name, change_ref<Immediate>);
  Members(all, Class::TimersPromises)
      .function("setTimeout"_name, promise_after)
      .function("setImmediate"_name, promise_after);

  Members(all, Class::Global)
      .factory("Date"_name, construct_date, Class::DateStatics)
      .space("performance"_name, Class::Performance);
  Members(all, Class::PerfHooks).space("performance"_name, Class::Performance);
  Members(all, Class::Date)
      .function("getTime"_name, time_of_date)
      .function("valueOf"_name, time_of_date);
  Members(all, Class::DateStatics).function("now"_name, [](const Call& call) {
    return Completion{date_now(call.runtime)};
  });
  Members(all, Class::Performance).function("now"_name, [](const Call& call) {
    return Completion{static_cast<double>(call.runtime.read_clock()) / kMicrosPerMilli};
  });
}

}  // namespace loopcheck
