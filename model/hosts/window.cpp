// The browser's global object: frames, idle callbacks, messages, fetch and error reports.
#include <algorithm>

#include "model/hosts/events.hpp"
#include "model/hosts/handles.hpp"
#include "model/hosts/runtime.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

struct IdleDeadline : Object {
  static constexpr Brand kBrand{};
  IdleDeadline(Object* parent, Micros time) : Object(parent, kBrand), end(time) {}

  Micros end;
};

Completion request_frame(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const WorkId work = runtime.enqueue(
      {.source = Source::Frame, .rule = Rule::FrameBatch, .api = "requestAnimationFrame"},
      {.callback = require_callable(runtime, call[0])});
  runtime.scheduler_as<WebScheduler>().request_frame(work);
  return {number_for(runtime.host.frame_callbacks, work)};
}

Completion request_idle(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const double option =
      call[1].is_nullish() ? 0 : to_number(runtime, get(runtime, call[1], "timeout"_name));
  const auto timeout = static_cast<std::uint32_t>(to_int32(option));
  const WorkId work = runtime.enqueue({.source = Source::Idle,
                                       .rule = Rule::IdleFifo,
                                       .api = "requestIdleCallback",
                                       .delay = static_cast<double>(timeout)},
                                      {.callback = require_callable(runtime, call[0])});
  runtime.scheduler_as<WebScheduler>().request_idle(work, timeout);
  return {number_for(runtime.host.idle_callbacks, work)};
}

Completion time_remaining(const Call& call) {
  const Micros remaining = receiver<IdleDeadline>(call).end - runtime_of(call).read_clock();
  return {static_cast<double>(std::max<Micros>(remaining, 0)) / kMicrosPerMilli};
}

Completion post_message(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const std::u16string_view origin = call[1].is_undefined() ? u"/" : to_text(runtime, call[1]);
  if (origin != u"*" && origin != u"/") runtime.refuse("this target origin", "use \"*\"");
  const Steps steps{
      .run = deliver_message, .data = &window_of(runtime), .arguments = clone_message(call)};
  runtime.scheduler_as<TaskScheduler>().queue_task(
      runtime.enqueue(
          {.source = Source::WindowMessage, .rule = Rule::SourceFifo, .api = "postMessage"}, steps),
      Source::WindowMessage);
  return {};
}

Completion promise_from_network(Runtime& runtime, const char* api, Value result) {
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Steps steps{.callback = runtime.promises.resolve_function(resolver),
                    .arguments = runtime.heap.copy<Value>({&result, 1})};
  runtime.scheduler_as<TaskScheduler>().queue_task(
      runtime.enqueue({.source = Source::Network, .rule = Rule::SourceFifo, .api = api}, steps),
      Source::Network);
  return {promise};
}

const Blueprint& response_prototype();

Completion fetch(const Call& call) {
  require_arguments(call, 1);
  Runtime& runtime = runtime_of(call);
  if (!call[0].is(Value::Type::String) || !to_text(runtime, call[0]).starts_with(u"data:"))
    runtime.note_inexact_output(
        "the program fetches something other than a data: URL, which may fail");
  Object* response = runtime.new_object(response_prototype);
  response->define(runtime.heap, "ok"_name, true);
  response->define(runtime.heap, "status"_name, 200.0);
  return promise_from_network(runtime, "fetch", response);
}

Completion read_body(const Call& call) {
  return promise_from_network(runtime_of(call), "response body",
                              runtime_of(call).new_object(contents_prototype));
}

const Blueprint& response_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype).methods("text json", 0, read_body).closed("a response");
  return blueprint;
}

const Blueprint& deadline_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype).method("timeRemaining", 0, time_remaining).closed();
  return blueprint;
}

}  // namespace

Value new_idle_deadline(Runtime& runtime, bool timed_out) {
  constexpr Micros kLongestIdlePeriod = 50 * kMicrosPerMilli;
  auto* deadline = runtime.heap.make<IdleDeadline>(
      &runtime.intrinsic(deadline_prototype),
      runtime.scheduler->now() + (timed_out ? 0 : kLongestIdlePeriod));
  deadline->define(runtime.heap, "didTimeout"_name, timed_out);
  return deadline;
}

void report_error_to_window(Runtime& runtime, Value thrown) {
  const std::string message = "Uncaught " + describe_thrown(runtime, thrown);
  auto* event = runtime.heap.make<DomEvent>(runtime, "error"_name, false, true);
  event->define(runtime.heap, "error"_name, thrown);
  event->define(runtime.heap, "message"_name, runtime.engine_message(message));
  if (!std::exchange(runtime.host.reporting_error, true)) {
    dispatch(runtime, window_of(runtime), *event);
    runtime.host.reporting_error = false;
  }
  if (!event->default_prevented()) runtime.warn(message);
}

void report_rejection_to_window(Runtime& runtime, PromiseObject& promise, bool handled) {
  auto* event = runtime.heap.make<DomEvent>(
      runtime, handled ? "rejectionhandled"_name : "unhandledrejection"_name, false, !handled);
  event->define(runtime.heap, "promise"_name, &promise);
  event->define(runtime.heap, "reason"_name, promise.outcome.value);
  dispatch(runtime, window_of(runtime), *event);
  if (!handled && !event->default_prevented())
    runtime.warn("Uncaught (in promise) " + describe_thrown(runtime, promise.outcome.value));
}

void add_window_globals(Blueprint& global) {
  global.only_in(kInBrowser.bits())
      .computed("window", get_global_object, kHidden, global_members)
      .computed("self", get_global_object, kHidden, global_members)
      .method("postMessage", 1, post_message)
      .method("fetch", 1, fetch)
      .method("requestAnimationFrame", 1, request_frame)
      .method("requestIdleCallback", 1, request_idle)
      .method("cancelAnimationFrame", 1,
              [](const Call& call) {
                require_arguments(call, 1);
                cancel_numbered(call, runtime_of(call).host.frame_callbacks);
                return Completion{};
              })
      .method("cancelIdleCallback", 1, [](const Call& call) {
        require_arguments(call, 1);
        cancel_numbered(call, runtime_of(call).host.idle_callbacks);
        return Completion{};
      });
  for (const char* name :
       {"onmessage", "onerror", "onunhandledrejection", "onrejectionhandled", "onload"})
    global.accessor(name, get_handler, set_handler);
}

}  // namespace loopcheck
