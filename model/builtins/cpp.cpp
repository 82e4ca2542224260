// The `cpp` object, by which a program stands for calls of the embeddable loop's C++ API.
#include <fmt/core.h>

#include <cmath>

#include "model/builtins/handles.hpp"
#include "model/runtime/builtins.hpp"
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
  return runtime.scheduler->is_live(work) ? std::optional(work) : std::nullopt;
}

Value start_cpp_timer(Runtime& runtime, const char* api, Value delay, bool repeats,
                      const Job& job) {
  const auto millis = static_cast<double>(whole_amount(runtime, delay));
  const WorkId work = runtime.enqueue({.source = Source::Timer,
                                       .rule = Rule::DeadlineOrder,
                                       .repeats = repeats,
                                       .api = api,
                                       .delay = millis},
                                      job);
  runtime.scheduler->set_timer(work, millis, repeats);
  return number_for(runtime.host.timers, work);
}

Job calling(const Call& call, std::size_t argument) {
  return {.callback = require_callable(call.runtime, call[argument])};
}

Completion queue_cpp_task(const Call& call) {
  const bool is_post = call.callee.builtin()->name == "post"_name;
  const Source source = is_post ? Source::Input : Source::Immediate;
  const WorkId work = call.runtime.enqueue(
      {.source = source, .rule = Rule::SourceFifo, .api = is_post ? "post" : "queue_task"},
      calling(call, 0));
  call.runtime.scheduler->queue_task(work, source);
  return {is_post ? Value() : number_for(call.runtime.host.timers, work)};
}

Completion request_cpp_frame(const Call& call) {
  const WorkId work = call.runtime.enqueue(
      {.source = Source::Frame, .rule = Rule::FrameBatch, .api = "request_frame"},
      calling(call, 0));
  call.runtime.scheduler->request_frame(work);
  return {number_for(call.runtime.host.timers, work)};
}

Value error_named(Runtime& runtime, std::string_view name) {
  Error* error = runtime.new_error("Error"_name, runtime.string(""_name));
  error->define(runtime.heap, "name"_name, runtime.string(name), false);
  return error;
}

/// Its data is the function that a cancel calls.
void end_sleep(Runtime& runtime, const Job& job) { runtime.invoke(job.callback, {}, {}); }

Completion reject_as_cancelled(const Call& call) {
  Runtime& runtime = call.runtime;
  const NativeClosure& sleep = NativeClosure::of(call);
  // Whoever cancels a sleep knows of it, so it counts as handled.
  const Value ignore =
      runtime.heap.make<NativeClosure>([](const Call&) { return Completion{}; }, Value());
  runtime.promises.then(*as<PromiseObject>(sleep.value), {}, ignore, Rule::ReactionOrder);
  runtime.promises.settle(sleep.id, {error_named(runtime, "Cancelled"), true});
  return {};
}

Completion start_sleep(const Call& call) {
  Runtime& runtime = call.runtime;
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Job job{.steps = end_sleep,
                .callback = runtime.promises.resolve_function(resolver),
                .data = runtime.heap.make<NativeClosure>(reject_as_cancelled, promise, resolver)};
  Object* sleep = runtime.new_object();
  sleep->define(runtime.heap, "promise"_name, promise);
  sleep->define(runtime.heap, "timer"_name,
                start_cpp_timer(runtime, "start_sleep", call[0], false, job));
  return {sleep};
}

template <bool Rejected>
Completion settle_in_time(const Call& call) {
  const NativeClosure& race = NativeClosure::of(call);
  if (const std::optional<WorkId> timer = live_work(call.runtime, race.value))
    cancel(call.runtime, *timer);
  call.runtime.promises.settle(race.id, {call[0], Rejected});
  return {};
}

Completion with_timeout(const Call& call) {
  Runtime& runtime = call.runtime;
  auto* awaited = as<PromiseObject>(call[0]);
  if (awaited == nullptr) runtime.raise("TypeError"_name, "timeout needs a promise");
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Value timed_out = error_named(runtime, "TimedOut");
  const Value timer = start_cpp_timer(runtime, "timeout", call[1], false,
                                      {.callback = runtime.promises.reject_function(resolver),
                                       .arguments = runtime.heap.copy<Value>({&timed_out, 1})});
  runtime.promises.then(
      *awaited, runtime.heap.make<NativeClosure>(settle_in_time<false>, timer, resolver),
      runtime.heap.make<NativeClosure>(settle_in_time<true>, timer, resolver), Rule::ReactionOrder);
  return {promise};
}

Completion cancel_handle(const Call& call) {
  const std::optional<WorkId> work = live_work(call.runtime, call[0]);
  if (!work) return {false};
  cancel(call.runtime, *work);
  if (const Job job = call.runtime.job(*work); job.steps == end_sleep)
    call.runtime.machine.call(job.data);
  return {true};
}

Completion restart_handle(const Call& call) {
  const Millis delay = whole_amount(call.runtime, call[1]);
  const std::optional<WorkId> work = live_work(call.runtime, call[0]);
  if (!work || call.runtime.work(*work).source == Source::Frame) return {false};
  call.runtime.recorder.record(EventKind::Refresh, *work, 0, Rule::DeadlineOrder);
  call.runtime.scheduler->restart(*work, delay);
  return {true};
}

Completion set_keeps_alive(const Call& call) {
  const std::optional<WorkId> work = live_work(call.runtime, call[0]);
  if (!work) return {false};
  call.runtime.recorder.record(EventKind::Ref, *work, is_truthy(call[1]) ? 1 : 0);
  call.runtime.scheduler->set_ref(*work, call.runtime.work(*work).source, is_truthy(call[1]));
  return {true};
}

std::string text_within(Runtime& runtime, Value value, int depth) {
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
    const Property* part = value.is(Value::Type::Object) ? value.object()->find(key) : nullptr;
    if (part != nullptr)
      text += (text.empty() ? "" : " ") + text_within(runtime, part->value, depth - 1);
  }
  return text;
}

std::string text_of(Runtime& runtime, Value value) {
  constexpr int kDeepest = 100;
  return text_within(runtime, value, kDeepest);
}

Completion changes_no_order(const Call& /*call*/) { return {}; }

}  // namespace

void report_to_embedder(Runtime& runtime, std::string_view what, Value value) {
  runtime.recorder.log(fmt::format("{} {}", what, text_of(runtime, value)), {});
}

void add_cpp_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global, kInCpp).space("cpp"_name, Class::Cpp);
  Members(all, Class::Cpp, kInCpp)
      .function("use_real_clock"_name,
                [](const Call& call) {
                  call.runtime.scheduler->use_real_clock(
                      std::max<Micros>(whole_amount(call.runtime, call[0]), 1));
                  return Completion{};
                })
      .function("drive_by_steps"_name, changes_no_order)
      .function("stop"_name, changes_no_order)
      .function(
          "work"_name,
          [](const Call& call) {
            call.runtime.scheduler->spend(std::max<Micros>(whole_amount(call.runtime, call[0]), 0));
            return Completion{};
          })
      .function("queue_task"_name, queue_cpp_task)
      .function("post"_name, queue_cpp_task)
      .function("set_timeout"_name,
                [](const Call& call) {
                  return Completion{start_cpp_timer(call.runtime, "set_timeout", call[0], false,
                                                    calling(call, 1))};
                })
      .function("set_interval"_name,
                [](const Call& call) {
                  return Completion{start_cpp_timer(call.runtime, "set_interval", call[0], true,
                                                    calling(call, 1))};
                })
      .function("request_frame"_name, request_cpp_frame)
      .function("cancel"_name, cancel_handle)
      .function("restart"_name, restart_handle)
      .function("set_keeps_alive"_name, set_keeps_alive)
      .function("start_sleep"_name, start_sleep)
      .function("timeout"_name, with_timeout)
      .function("text"_name, [](const Call& call) {
        return Completion{call.runtime.string(text_of(call.runtime, call[0]))};
      });
}

}  // namespace loopcheck
