// Timers and immediates.
#include <cmath>

#include "model/hosts/events.hpp"
#include "model/hosts/handles.hpp"
#include "model/hosts/runtime.hpp"
#include "model/vm/library.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

/// What Node returns from setTimeout and setImmediate.
template <Source Of>
struct Handle : Object {
  static constexpr Brand kBrand{};
  explicit Handle(Object& parent) : Object(&parent, kBrand) {}

  WorkId work = kNoWork;
  bool has_ref = true;
  /// An immediate that has begun or was cleared.
  bool is_over = false;
  /// A timer's number, once the program has asked for one.
  Value number;
};
using Timeout = Handle<Source::Timer>;
using Immediate = Handle<Source::Immediate>;

const Blueprint& timeout_prototype();
const Blueprint& immediate_prototype();

WorkId start_immediate(Runtime& runtime, const Steps& steps) {
  const Rule rule = runtime.profile == Profile::Node ? Rule::ImmediateBatch : Rule::SourceFifo;
  const WorkId work =
      runtime.enqueue({.source = Source::Immediate, .rule = rule, .api = "setImmediate"}, steps);
  runtime.scheduler_as<TaskScheduler>().queue_task(work, Source::Immediate);
  return work;
}

Completion set_timer(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const bool repeats = call.name() == "setInterval"_name;
  const char* api = repeats ? "setInterval" : "setTimeout";
  const double delay = call[1].is_undefined() ? 0 : to_number(runtime, call[1]);
  Steps steps{.callback = call[0], .arguments = runtime.heap.copy(call.from(2))};
  if (runtime.profile == Profile::Node) {
    require_callback(runtime, call[0]);
    if (delay > INT32_MAX)
      runtime.warn("TimeoutOverflowWarning: the delay is over 2147483647, so it counts as 1");
    auto* timeout = runtime.heap.make<Timeout>(runtime.intrinsic(timeout_prototype));
    steps.data = timeout;
    timeout->work = start_timer(runtime, {.repeats = repeats, .api = api, .delay = delay}, steps);
    return {timeout};
  }
  if (runtime.profile == Profile::Browser) {
    steps.data = &window_of(runtime);
    // A browser evaluates anything else as code, which for undefined does nothing.
    if (call[0].is_nullish()) {
      runtime.note_mistake();
      steps.run = [](Runtime&, const Steps&) {};
    }
  } else if (delay < 0 || delay > 0x1p32 || delay != std::trunc(delay)) {
    runtime.refuse("this delay in the core profile", "use whole milliseconds from 0 to 2^32");
  }
  if (steps.run == nullptr && !is_callable(call[0]))
    runtime.refuse("a timer without a function", "pass a function");
  return {
      number_for(runtime.host.timers,
                 start_timer(runtime, {.repeats = repeats, .api = api, .delay = delay}, steps))};
}

Completion clear_timer(const Call& call) {
  if (const auto* timeout = as<Timeout>(call[0])) {
    cancel(runtime_of(call), timeout->work);
  } else {
    cancel_numbered(call, runtime_of(call).host.timers);
  }
  return {};
}

void run_immediate(Runtime& runtime, const Steps& steps) {
  as<Immediate>(steps.data)->is_over = true;
  runtime.invoke(steps.callback, steps.data, steps.arguments);
}

Completion set_immediate(const Call& call) {
  Runtime& runtime = runtime_of(call);
  auto* immediate = runtime.heap.make<Immediate>(runtime.intrinsic(immediate_prototype));
  immediate->work = start_immediate(runtime, {.run = run_immediate,
                                              .callback = require_callback(runtime, call[0]),
                                              .data = immediate,
                                              .arguments = runtime.heap.copy(call.from(1))});
  return {immediate};
}

Completion clear_immediate(const Call& call) {
  if (auto* immediate = as<Immediate>(call[0])) {
    immediate->is_over = true;
    cancel(runtime_of(call), immediate->work);
  }
  return {};
}

template <class T>
Completion change_ref(const Call& call) {
  auto& handle = receiver<T>(call);
  handle.has_ref = call.name() == "ref"_name;
  set_ref(runtime_of(call), handle.work, handle.has_ref);
  return {call.self};
}

template <class T>
Completion has_ref(const Call& call) {
  return {receiver<T>(call).has_ref && !receiver<T>(call).is_over};
}

Completion number_of_timer(const Call& call) {
  auto& timeout = receiver<Timeout>(call);
  if (to_text(call.realm, call[0]) != u"number")
    call.realm.note_inexact_output(
        "the program puts a timer's id in a text, and ids differ between engines");
  if (timeout.number.is_undefined())
    timeout.number = number_for(runtime_of(call).host.timers, timeout.work);
  return {timeout.number};
}

Completion refresh(const Call& call) {
  const WorkId work = receiver<Timeout>(call).work;
  runtime_of(call).recorder.record(EventKind::Refresh, work, 0, Rule::Refresh);
  runtime_of(call).scheduler_as<NodeTaskScheduler>().refresh(work);
  return {call.self};
}

const Blueprint& timeout_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .methods("ref unref", 0, change_ref<Timeout>)
          .method("hasRef", 0, has_ref<Timeout>)
          .method("refresh", 0, refresh)
          .method("close", 0,
                  [](const Call& call) {
                    cancel(runtime_of(call), receiver<Timeout>(call).work);
                    return Completion{call.self};
                  })
          .method("Symbol.toPrimitive", 0, number_of_timer)
          .closed("a timer");
  return blueprint;
}

const Blueprint& immediate_prototype() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .only_in(kInNode.bits())
                                         .methods("ref unref", 0, change_ref<Immediate>)
                                         .method("hasRef", 0, has_ref<Immediate>)
                                         .closed("an immediate");
  return blueprint;
}

Blueprint& add_timer_functions(Blueprint& members) {
  return members.only_in(kInEveryLoop.bits())
      .methods("setTimeout setInterval", 2, set_timer)
      .methods("clearTimeout clearInterval", 1, clear_timer)
      .only_in((kInNode | kInCore).bits())
      .method("setImmediate", 1, set_immediate)
      .method("clearImmediate", 1, clear_immediate);
}

const Blueprint& timer_helpers() {
  static const Blueprint blueprint =
      add_timer_functions(Blueprint(node_helpers).only_in(kEveryHost));
  return blueprint;
}

const Library& timers_promises_library() {
  static const Library library(
#include "embedded/timers_promises.js.inc"
      , timer_helpers);
  return library;
}

}  // namespace

WorkId start_timer(Runtime& runtime, Work timer, const Steps& steps) {
  timer.source = Source::Timer;
  timer.cited_rule = timer.rule = info_of(Source::Timer, runtime.profile).order;
  const WorkId work = runtime.enqueue(timer, steps);
  runtime.scheduler_as<TaskScheduler>().set_timer(work, timer.delay, timer.repeats);
  return work;
}

void set_ref(Runtime& runtime, WorkId work, bool ref) {
  runtime.recorder.record(EventKind::Ref, work, ref ? 1 : 0, Rule::Unref);
  runtime.scheduler_as<NodeTaskScheduler>().set_ref(work, runtime.recorder.work(work).source, ref);
}

const Blueprint& timers_promises_module() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .from_library(timers_promises_library, "setTimeout setImmediate setInterval scheduler")
          .closed("timers/promises");
  return blueprint;
}

const Blueprint& timers_module() {
  static const Blueprint blueprint =
      add_timer_functions(Blueprint(object_prototype).intrinsic("promises", timers_promises_module))
          .closed("timers");
  return blueprint;
}

void add_timer_globals(Blueprint& global) {
  const NativeFunction queue_microtask = [](const Call& call) {
    Runtime& runtime = runtime_of(call);
    runtime.scheduler->queue_microtask(runtime.enqueue(
        {.source = Source::Microtask, .rule = Rule::JobFifo, .api = "queueMicrotask"},
        {.callback = require_callback(runtime, call[0])}));
    return Completion{};
  };
  add_timer_functions(global.method("queueMicrotask", 1, queue_microtask));
}

}  // namespace loopcheck
