// The browser's global object: frames, idle callbacks, messages, fetch and error reports.
#include <algorithm>

#include "model/builtins/events.hpp"
#include "model/builtins/handles.hpp"
#include "model/runtime/builtins.hpp"
#include "model/runtime/inspect.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {
namespace {

struct IdleDeadline : Object {
  static constexpr Class kClass = Class::IdleDeadline;
  explicit IdleDeadline(Micros time) : Object(kClass), end(time) {}

  Micros end;
};

Completion request_frame(const Call& call) {
  Runtime& runtime = call.runtime;
  const WorkId work = runtime.enqueue(
      {.source = Source::Frame, .rule = Rule::FrameBatch, .api = "requestAnimationFrame"},
      {.callback = require_callable(runtime, call[0])});
  runtime.scheduler->request_frame(work);
  return {number_for(runtime.host.frame_callbacks, work)};
}

Completion request_idle(const Call& call) {
  Runtime& runtime = call.runtime;
  const double option =
      call[1].is_nullish() ? 0 : to_number(runtime, get(runtime, call[1], "timeout"_name));
  const auto timeout = static_cast<std::uint32_t>(to_int32(option));
  const WorkId work = runtime.enqueue({.source = Source::Idle,
                                       .rule = Rule::IdleFifo,
                                       .api = "requestIdleCallback",
                                       .delay = static_cast<double>(timeout)},
                                      {.callback = require_callable(runtime, call[0])});
  runtime.scheduler->request_idle(work, timeout);
  return {number_for(runtime.host.idle_callbacks, work)};
}

Completion time_remaining(const Call& call) {
  const Micros remaining = receiver<IdleDeadline>(call).end - call.runtime.read_clock();
  return {static_cast<double>(std::max<Micros>(remaining, 0)) / kMicrosPerMilli};
}

Completion post_message(const Call& call) {
  Runtime& runtime = call.runtime;
  const std::u16string_view origin = call[1].is_undefined() ? u"/" : to_text(runtime, call[1]);
  if (origin != u"*" && origin != u"/") runtime.refuse("this target origin", "use \"*\"");
  const Job job{
      .steps = deliver_message, .data = &window_of(runtime), .arguments = clone_message(call)};
  runtime.scheduler->queue_task(
      runtime.enqueue(
          {.source = Source::WindowMessage, .rule = Rule::SourceFifo, .api = "postMessage"}, job),
      Source::WindowMessage);
  return {};
}

Completion promise_from_network(Runtime& runtime, const char* api, Value result) {
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  const Job job{.callback = runtime.promises.resolve_function(resolver),
                .arguments = runtime.heap.copy<Value>({&result, 1})};
  runtime.scheduler->queue_task(
      runtime.enqueue({.source = Source::Network, .rule = Rule::SourceFifo, .api = api}, job),
      Source::Network);
  return {promise};
}

Completion fetch(const Call& call) {
  require_arguments(call, 1);
  Runtime& runtime = call.runtime;
  if (!call[0].is(Value::Type::String) || !to_text(runtime, call[0]).starts_with(u"data:"))
    runtime.note_inexact_output(
        "the program fetches something other than a data: URL, which may fail");
  Object* response = runtime.new_object(Class::Response);
  response->define(runtime.heap, "ok"_name, true);
  response->define(runtime.heap, "status"_name, 200.0);
  return promise_from_network(runtime, "fetch", response);
}

Completion read_body(const Call& call) {
  return promise_from_network(call.runtime, "response body",
                              call.runtime.new_object(Class::Contents));
}

Completion get_window(const Call& call) { return {&window_of(call.runtime)}; }

Completion get_handler(const Call& call) {
  const Property* handler = window_of(call.runtime).find(call.callee.builtin()->name);
  return {handler == nullptr ? Value::null() : handler->value};
}

}  // namespace

Value new_idle_deadline(Runtime& runtime, bool timed_out) {
  constexpr Micros kLongestIdlePeriod = 50 * kMicrosPerMilli;
  auto* deadline = runtime.heap.make<IdleDeadline>(runtime.scheduler->now() +
                                                   (timed_out ? 0 : kLongestIdlePeriod));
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

void add_window_builtins(std::vector<Builtin>& all) {
  Members globals(all, Class::Global, kInBrowser);
  globals.getter("window"_name, get_window, Class::Window)
      .getter("self"_name, get_window, Class::Window)
      .function("postMessage"_name, post_message)
      .function("fetch"_name, fetch)
      .function("requestAnimationFrame"_name, request_frame)
      .function("requestIdleCallback"_name, request_idle)
      .function("cancelAnimationFrame"_name,
                [](const Call& call) {
                  require_arguments(call, 1);
                  cancel_numbered(call, call.runtime.host.frame_callbacks);
                  return Completion{};
                })
      .function("cancelIdleCallback"_name, [](const Call& call) {
        require_arguments(call, 1);
        cancel_numbered(call, call.runtime.host.idle_callbacks);
        return Completion{};
      });
  for (const Symbol name :
       {"onmessage"_name, "onerror"_name, "onunhandledrejection"_name, "onrejectionhandled"_name}) {
    globals.getter(name, get_handler).setter(name, set_handler);
  }
  Members(all, Class::Global)
      .getter(
          "globalThis"_name,
          [](const Call& call) {
            return call.runtime.profile == Profile::Browser
                       ? get_window(call)
                       : Completion{find_builtin(Class::Global, "global"_name)};
          },
          Class::Global);
  Members(all, Class::IdleDeadline).function("timeRemaining"_name, time_remaining);
  Members(all, Class::Response).function("text"_name, read_body).function("json"_name, read_body);
}

}  // namespace loopcheck
