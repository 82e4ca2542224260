// The `cpp` object, by which a program stands for calls of the embeddable loop's C++ API.
#include <fmt/format.h>

#include <cmath>

#include "model/hosts/handles.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

std::int64_t whole_amount(Runtime& runtime, Value value) {
  const double amount = value.is(Value::Type::Number) ? value.number() : kNaN;
  if (std::abs(amount) > 0x1p40 || amount != std::trunc(amount))
    runtime.refuse("this amount of time", "use a whole number up to 2^40");
  return static_cast<std::int64_t>(amount);
}

std::optional<WorkId> live_work(Runtime& runtime, Value handle) {
  const std::vector<WorkId>& numbered = runtime.host.timers;
  const std::int32_t number = handle.is(Value::Type::Number) ? to_int32(handle.number()) : 0;
  if (number < 1 || number > std::ssize(numbered)) return std::nullopt;
  const WorkId work = numbered[static_cast<std::size_t>(number - 1)];
  return runtime.scheduler_as<EmbeddedTaskScheduler>().is_live(work) ? std::optional(work)
                                                                     : std::nullopt;
}

Value start_cpp_timer(Runtime& runtime, const char* api, Value delay, bool repeats,
                      const Steps& steps) {
  const auto millis = static_cast<double>(whole_amount(runtime, delay));
  const WorkId work = runtime.enqueue({.source = Source::Timer,
                                       .rule = Rule::DeadlineOrder,
                                       .repeats = repeats,
                                       .api = api,
                                       .delay = millis},
                                      steps);
  runtime.scheduler_as<TaskScheduler>().set_timer(work, millis, repeats);
  return number_for(runtime.host.timers, work);
}

Steps calling(const Call& call, std::size_t argument) {
  return {.callback = require_callable(runtime_of(call), call[argument])};
}

Completion queue_cpp_task(const Call& call) {
  const bool is_post = call.name() == "post"_name;
  const Source source = is_post ? Source::Input : Source::Immediate;
  const WorkId work = runtime_of(call).enqueue(
      {.source = source, .rule = Rule::SourceFifo, .api = is_post ? "post" : "queue_task"},
      calling(call, 0));
  runtime_of(call).scheduler_as<TaskScheduler>().queue_task(work, source);
  return {is_post ? Value() : number_for(runtime_of(call).host.timers, work)};
}

Completion request_cpp_frame(const Call& call) {
  const WorkId work = runtime_of(call).enqueue(
      {.source = Source::Frame, .rule = Rule::FrameBatch, .api = "request_frame"},
      calling(call, 0));
  runtime_of(call).scheduler_as<EmbeddedTaskScheduler>().request_frame(work);
  return {number_for(runtime_of(call).host.timers, work)};
}

Value error_named(Runtime& runtime, std::string_view name) {
  Error* error = runtime.new_error("Error"_name, runtime.string(""_name));
  error->define(runtime.heap, "name"_name, runtime.string(name), kHidden);
  return error;
}

/// Its data is the function that a cancel calls.
void end_sleep(Runtime& runtime, const Steps& steps) { runtime.invoke(steps.callback, {}, {}); }

Completion reject_as_cancelled(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const Native& sleep = call.callee;
  // Whoever cancels a sleep knows of it, so it counts as handled.
  const Value ignore = runtime.new_native([](const Call&) { return Completion{}; }, Value());
  runtime.promises.then(*as<PromiseObject>(sleep.value), {}, ignore, Rule::ReactionOrder);
  runtime.promises.settle(sleep.id, {error_named(runtime, "Cancelled"), true});
  return {};
}

Completion start_sleep(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Steps steps{.run = end_sleep,
                    .callback = runtime.promises.resolve_function(resolver),
                    .data = runtime.new_native(reject_as_cancelled, promise, resolver)};
  Object* sleep = runtime.new_object();
  sleep->define(runtime.heap, "promise"_name, promise);
  sleep->define(runtime.heap, "timer"_name,
                start_cpp_timer(runtime, "start_sleep", call[0], false, steps));
  return {sleep};
}

template <bool Rejected>
Completion settle_in_time(const Call& call) {
  const Native& race = call.callee;
  if (const std::optional<WorkId> timer = live_work(runtime_of(call), race.value))
    cancel(runtime_of(call), *timer);
  runtime_of(call).promises.settle(race.id, {call[0], Rejected});
  return {};
}

Completion with_timeout(const Call& call) {
  Runtime& runtime = runtime_of(call);
  auto* awaited = as<PromiseObject>(call[0]);
  if (awaited == nullptr) runtime.raise("TypeError"_name, "timeout needs a promise");
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Value timed_out = error_named(runtime, "TimedOut");
  const Value timer = start_cpp_timer(runtime, "timeout", call[1], false,
                                      {.callback = runtime.promises.reject_function(resolver),
                                       .arguments = runtime.heap.copy<Value>({&timed_out, 1})});
  runtime.promises.then(*awaited, runtime.new_native(settle_in_time<false>, timer, resolver),
                        runtime.new_native(settle_in_time<true>, timer, resolver),
                        Rule::ReactionOrder);
  return {promise};
}

Completion cancel_handle(const Call& call) {
  const std::optional<WorkId> work = live_work(runtime_of(call), call[0]);
  if (!work) return {false};
  cancel(runtime_of(call), *work);
  if (const Steps steps = runtime_of(call).steps_of(*work); steps.run == end_sleep)
    runtime_of(call).machine.call(steps.data);
  return {true};
}

Completion restart_handle(const Call& call) {
  const Millis delay = whole_amount(runtime_of(call), call[1]);
  const std::optional<WorkId> work = live_work(runtime_of(call), call[0]);
  if (!work || runtime_of(call).work(*work).source == Source::Frame) return {false};
  runtime_of(call).recorder.record(EventKind::Refresh, *work, 0, Rule::DeadlineOrder);
  runtime_of(call).scheduler_as<EmbeddedTaskScheduler>().restart(*work, delay);
  return {true};
}

Completion set_keeps_alive(const Call& call) {
  const std::optional<WorkId> work = live_work(runtime_of(call), call[0]);
  if (!work) return {false};
  runtime_of(call).recorder.record(EventKind::Ref, *work, is_truthy(call[1]) ? 1 : 0);
  runtime_of(call).scheduler_as<EmbeddedTaskScheduler>().set_keeps_alive(*work, is_truthy(call[1]));
  return {true};
}

std::string text_within(Runtime& runtime, Value value, int depth) {
  if (value.is(Value::Type::Accessor)) return "";
  if (value.is_primitive()) return to_utf8(to_text(runtime, value));
  if (depth == 0) runtime.refuse("the text of a value that is nested so deeply", "flatten it");
  runtime.budget.spend_steps(10);
  if (Array* array = as<Array>(value)) {
    std::string text = "[";
    for (std::size_t index = 0; index < array->size(); ++index)
      text += text_within(runtime, array->at(index), depth - 1) + ";";
    runtime.budget.spend_steps(text.size());
    return text + "]";
  }
  std::string text;
  for (const Symbol key :
       {"status"_name, "name"_name, "value"_name, "reason"_name, "errors"_name}) {
    const std::optional<Property> part = find_property(runtime, value.object(), key);
    if (part) text += (text.empty() ? "" : " ") + text_within(runtime, part->value, depth - 1);
  }
  return text;
}

std::string text_of(Runtime& runtime, Value value) {
  constexpr int kDeepest = 100;
  return text_within(runtime, value, kDeepest);
}

Completion changes_no_order(const Call& /*call*/) { return {}; }

const Blueprint& cpp_namespace() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("use_real_clock", 1,
                  [](const Call& call) {
                    runtime_of(call).scheduler_as<EmbeddedTaskScheduler>().use_real_clock(
                        std::max<Micros>(whole_amount(runtime_of(call), call[0]), 1));
                    return Completion{};
                  })
          .method("drive_by_steps", 1, changes_no_order)
          .method("stop", 1, changes_no_order)
          .method("work", 1,
                  [](const Call& call) {
                    runtime_of(call).scheduler->spend(
                        std::max<Micros>(whole_amount(runtime_of(call), call[0]), 0));
                    return Completion{};
                  })
          .method("queue_task", 1, queue_cpp_task)
          .method("post", 1, queue_cpp_task)
          .method("set_timeout", 1,
                  [](const Call& call) {
                    return Completion{start_cpp_timer(runtime_of(call), "set_timeout", call[0],
                                                      false, calling(call, 1))};
                  })
          .method("set_interval", 1,
                  [](const Call& call) {
                    return Completion{start_cpp_timer(runtime_of(call), "set_interval", call[0],
                                                      true, calling(call, 1))};
                  })
          .method("request_frame", 1, request_cpp_frame)
          .method("cancel", 1, cancel_handle)
          .method("restart", 1, restart_handle)
          .method("set_keeps_alive", 1, set_keeps_alive)
          .method("start_sleep", 1, start_sleep)
          .method("timeout", 1, with_timeout)
          .method("text", 1,
                  [](const Call& call) {
                    return Completion{runtime_of(call).string(text_of(runtime_of(call), call[0]))};
                  })
          .closed("cpp");
  return blueprint;
}

}  // namespace

void report_to_embedder(Runtime& runtime, std::string_view what, Value value) {
  runtime.recorder.log(fmt::format("{} {}", what, text_of(runtime, value)), {});
}

void add_cpp_globals(Blueprint& global) {
  global.only_in(kInCpp.bits()).intrinsic("cpp", cpp_namespace);
}

}  // namespace loopcheck
