// Node's process object: ticks, its events, and how it ends.
#include <algorithm>

#include "model/hosts/runtime.hpp"
#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

void queue_tick(Runtime& runtime, const char* api, const Steps& steps) {
  if (runtime.host.is_exiting) return;
  runtime.scheduler_as<NodeTaskScheduler>().next_tick(
      runtime.enqueue({.source = Source::Tick, .rule = Rule::Drain, .api = api}, steps));
}

Completion next_tick(const Call& call) {
  Runtime& runtime = runtime_of(call);
  queue_tick(runtime, "process.nextTick",
             {.callback = require_callback(runtime, call[0]),
              .arguments = runtime.heap.copy(call.from(1))});
  return {};
}

void remove_last_listener(Runtime& runtime, Symbol event, Value callback) {
  std::vector<ProcessListener>& listeners = runtime.host.process_listeners;
  runtime.budget.spend_steps(listeners.size());
  const auto found =
      std::find_if(listeners.rbegin(), listeners.rend(), [&](const ProcessListener& listener) {
        return listener.event == event && strictly_equal(runtime, listener.callback, callback);
      });
  if (found == listeners.rend()) return;
  runtime.recorder.unlisten(found->label);
  listeners.erase(std::next(found).base());
}

Completion change_listener(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const Symbol method = call.name();
  const Symbol event = runtime.intern(to_string(runtime, call[0]));
  if (event != "uncaughtException"_name && event != "unhandledRejection"_name &&
      event != "rejectionHandled"_name && event != "beforeExit"_name && event != "exit"_name) {
    runtime.refuse(
        "the process event `" + runtime.utf8(event) + "`",
        "use beforeExit, exit, uncaughtException, unhandledRejection or rejectionHandled");
  }
  require_callback(runtime, call[1]);
  if (method == "off"_name || method == "removeListener"_name) {
    remove_last_listener(runtime, event, call[1]);
  } else {
    runtime.budget.spend_memory(sizeof(ProcessListener));
    runtime.host.process_listeners.push_back(
        {event, call[1], method == "once"_name, runtime.recorder.listen("process", event)});
  }
  return {call.self};
}

bool has_listener(const Runtime& runtime, Symbol event) {
  const auto& listeners = runtime.host.process_listeners;
  return std::ranges::find(listeners, event, &ProcessListener::event) != listeners.end();
}

/// Calls the listeners that are there now, up to the first that throws.
Completion emit(Runtime& runtime, Symbol event, std::initializer_list<Value> arguments) {
  const std::vector<ProcessListener> snapshot = runtime.host.process_listeners;
  runtime.budget.spend_steps(snapshot.size());
  for (const ProcessListener& listener : snapshot) {
    if (listener.event != event) continue;
    if (listener.once) remove_last_listener(runtime, event, listener.callback);
    const Completion result =
        runtime.machine.call(listener.callback, &runtime.intrinsic(process_module), arguments);
    if (result.threw) return result;
  }
  return {};
}

Value as_uncaught_error(Runtime& runtime, Value reason) {
  if (as<Error>(reason) != nullptr) return reason;
  Error* error =
      runtime.new_error("Error"_name, runtime.engine_message("a promise was rejected with \"" +
                                                             describe_thrown(runtime, reason) +
                                                             "\" and nothing handled it"));
  error->define(runtime.heap, "name"_name, runtime.string("UnhandledPromiseRejection"));
  error->define(runtime.heap, "code"_name, runtime.string("ERR_UNHANDLED_REJECTION"));
  return error;
}

/// Calls the exit listeners, once, and ends the run.
[[noreturn]] void exit_now(Runtime& runtime, Ending ending, const std::string& message = "") {
  if (!std::exchange(runtime.host.is_exiting, true)) {
    if (has_listener(runtime, "exit"_name)) runtime.cite(Rule::ExitEvent);
    if (emit(runtime, "exit"_name, {static_cast<double>(runtime.host.exit_code.value_or(0))})
            .threw &&
        ending == Ending::Exited)
      runtime.refuse("a throw from an exit listener", "catch it there");
  }
  throw ProcessEnd{ending, runtime.host.exit_code.value_or(0) & 0xFF, message};
}

[[noreturn]] void die_of(Runtime& runtime, Value thrown) {
  runtime.host.exit_code = 1;
  exit_now(runtime, Ending::Uncaught, "Uncaught " + describe_thrown(runtime, thrown));
}

Completion set_exit_code(const Call& call) {
  std::optional<int>& code = runtime_of(call).host.exit_code;
  code.reset();
  if (call[0].is_nullish()) return {};
  if (!call[0].is(Value::Type::Number) || call[0].number() != to_int32(call[0].number()))
    call.realm.refuse("an exit code that is not a whole number", "pass one");
  code = to_int32(call[0].number());
  return {};
}

Completion exit_process(const Call& call) {
  if (!call[0].is_undefined()) set_exit_code(call);
  exit_now(runtime_of(call), Ending::Exited);
}

/// Its data is the event.
void emit_process_event(Runtime& runtime, const Steps& steps) {
  const Symbol event = steps.data.symbol();
  runtime.host.is_exiting = event == "exit"_name;
  if (runtime.host.is_exiting && final_exit_code(runtime) != runtime.host.exit_code.value_or(0))
    runtime.note_inexact_output(
        "a module never stops awaiting, and Node 20 tells its exit listeners another code than "
        "later versions");
  const int code =
      runtime.host.is_exiting ? final_exit_code(runtime) : runtime.host.exit_code.value_or(0);
  const Completion result = emit(runtime, event, {static_cast<double>(code)});
  if (result.threw && runtime.host.is_exiting)
    runtime.refuse("a throw from an exit listener", "catch it there");
  if (result.threw) runtime.throw_uncaught(result.value);
}

}  // namespace

void report_error_to_process(Runtime& runtime, Value thrown) {
  const Work& report = runtime.recorder.work(runtime.recorder.current());
  const bool from_promise = runtime.recorder.work(report.parent).source == Source::Rejection;
  if (!has_listener(runtime, "uncaughtException"_name)) die_of(runtime, thrown);
  const Completion result = emit(runtime, "uncaughtException"_name,
                                 {thrown, runtime.string(from_promise ? "unhandledRejection"_name
                                                                      : "uncaughtException"_name)});
  constexpr int kHandlerFailed = 7;
  if (result.threw)
    throw ProcessEnd{Ending::Uncaught, kHandlerFailed,
                     "Uncaught " + describe_thrown(runtime, result.value)};
}

void report_rejection_to_process(Runtime& runtime, PromiseObject& promise, bool handled) {
  const Value reason = promise.outcome.value;
  if (!handled && !has_listener(runtime, "unhandledRejection"_name)) {
    return runtime.throw_uncaught(as_uncaught_error(runtime, reason));
  }
  const Completion result = handled ? emit(runtime, "rejectionHandled"_name, {&promise})
                                    : emit(runtime, "unhandledRejection"_name, {reason, &promise});
  if (!result.threw) return;
  if (!has_listener(runtime, "uncaughtException"_name)) die_of(runtime, result.value);
  runtime.refuse("a throw from a rejection listener into an uncaughtException listener",
                 "catch it in the listener");
}

void rethrow_in_a_tick(Runtime& runtime, Value thrown) {
  queue_tick(runtime, "listener's error",
             {.run = [](Runtime& host, const Steps& steps) { host.throw_uncaught(steps.data); },
              .data = thrown});
}

std::optional<WorkId> new_process_event(Runtime& runtime, Symbol event) {
  if (!has_listener(runtime, event)) return std::nullopt;
  const bool is_exit = event == "exit"_name;
  if (is_exit) runtime.cite(Rule::ExitEvent);
  return runtime.enqueue({.source = Source::Lifecycle,
                          .rule = is_exit ? Rule::ExitEvent : Rule::BeforeExit,
                          .subject = is_exit ? 1U : 0U,
                          .api = is_exit ? "exit event" : "beforeExit event",
                          .cause = kNoWork},
                         {.run = emit_process_event, .data = event});
}

int final_exit_code(const Runtime& runtime) {
  constexpr int kUnsettledAwait = 13;
  const HostState& host = runtime.host;
  const bool is_stuck =
      runtime.profile == Profile::Node && host.module != nullptr && !host.module->settled;
  return host.exit_code.value_or(is_stuck ? kUnsettledAwait : 0) & 0xFF;
}

const Blueprint& process_module() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("nextTick", 1, next_tick)
          .methods("on addListener once off removeListener", 2, change_listener)
          .method("exit", 1, exit_process)
          .accessor(
              "exitCode",
              [](const Call& call) {
                const std::optional<int> code = runtime_of(call).host.exit_code;
                return Completion{code ? Value(static_cast<double>(*code)) : Value()};
              },
              set_exit_code)
          .closed("process");
  return blueprint;
}

}  // namespace loopcheck
