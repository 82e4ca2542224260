// Node's process object, its modules, and simulated I/O.
#include <algorithm>

#include "model/runtime/builtins.hpp"
#include "model/runtime/inspect.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

constexpr std::u16string_view kProgramPath = u"/program.js";

void queue_tick(Runtime& runtime, const char* api, const Job& job) {
  runtime.scheduler->next_tick(
      runtime.enqueue({.source = Source::Tick, .rule = Rule::Drain, .api = api}, job));
}

Completion next_tick(const Call& call) {
  Runtime& runtime = call.runtime;
  queue_tick(runtime, "process.nextTick",
             {.callback = require_callable(runtime, call[0]),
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
  Runtime& runtime = call.runtime;
  const Symbol method = call.callee.builtin()->name;
  const Symbol event = runtime.intern(to_string(runtime, call[0]));
  if (event != "uncaughtException"_name && event != "unhandledRejection"_name &&
      event != "rejectionHandled"_name) {
    runtime.refuse("the process event `" + runtime.utf8(event) + "`",
                   "use uncaughtException, unhandledRejection or rejectionHandled");
  }
  require_callable(runtime, call[1]);
  if (method == "off"_name) {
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
        runtime.machine.call(listener.callback, get_global(runtime, "process"_name), arguments);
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
  error->define(runtime.heap, "code"_name, runtime.string("ERR_UNHANDLED_REJECTION"), false);
  return error;
}

/// No file is opened: the request succeeds, with contents that cannot be looked at.
Completion request_io(const Call& call) {
  Runtime& runtime = call.runtime;
  const std::array<Value, 2> results{Value::null(), runtime.new_object(Class::Contents)};
  if (!call[0].is(Value::Type::String))
    runtime.refuse("a path that is not a string", "pass __filename");
  bool sees_errors = true;
  Job job;
  Value returned;
  if (call.callee.builtin()->owner == Class::Fs) {
    job = {.callback = require_callable(runtime, call[call.arguments.size() > 2 ? 2 : 1]),
           .arguments = runtime.heap.copy<Value>(results)};
    if (const Closure* callback = as<Closure>(job.callback))
      sees_errors = callback->code->parameter_count > 0;
  } else {
    const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
    job = {.callback = runtime.promises.resolve_function(resolver),
           .arguments = runtime.heap.copy<Value>({&results[1], 1})};
    returned = promise;
  }
  if (sees_errors && to_text(runtime, call[0]) != kProgramPath)
    runtime.note_inexact_output("the program reads a file other than its own, which may fail");
  const char* api = call.callee.builtin()->name == "stat"_name ? "fs.stat" : "fs.readFile";
  runtime.scheduler->queue_task(
      runtime.enqueue({.source = Source::Io, .rule = Rule::IoCompletion, .api = api}, job),
      Source::Io);
  return {returned};
}

}  // namespace

void report_error_to_process(Runtime& runtime, Value thrown) {
  const Work& report = runtime.recorder.work(runtime.recorder.current());
  const bool from_promise = runtime.recorder.work(report.parent).source == Source::Rejection;
  if (!has_listener(runtime, "uncaughtException"_name)) runtime.exit_with(thrown);
  const Completion result = emit(runtime, "uncaughtException"_name,
                                 {thrown, runtime.string(from_promise ? "unhandledRejection"_name
                                                                      : "uncaughtException"_name)});
  if (result.threw) runtime.exit_with(result.value);
}

void report_rejection_to_process(Runtime& runtime, PromiseObject& promise, bool handled) {
  const Value reason = promise.outcome.value;
  if (!handled && !has_listener(runtime, "unhandledRejection"_name)) {
    return runtime.throw_uncaught(as_uncaught_error(runtime, reason));
  }
  const Completion result = handled ? emit(runtime, "rejectionHandled"_name, {&promise})
                                    : emit(runtime, "unhandledRejection"_name, {reason, &promise});
  if (!result.threw) return;
  if (!has_listener(runtime, "uncaughtException"_name)) runtime.exit_with(result.value);
  runtime.refuse("a throw from a rejection listener into an uncaughtException listener",
                 "catch it in the listener");
}

void rethrow_in_a_tick(Runtime& runtime, Value thrown) {
  queue_tick(runtime, "listener's error",
             {.steps = [](Runtime& host, const Job& job) { host.throw_uncaught(job.data); },
              .data = thrown});
}

Value load_module(Runtime& runtime, std::u16string_view name) {
  const std::u16string bare(name.starts_with(u"node:") ? name.substr(5) : name);
  const Builtin* module = find_builtin(Class::Modules, runtime.symbols.intern(bare));
  if (module == nullptr) {
    runtime.refuse(
        "the module `" + to_utf8(bare) + "`",
        "use fs, fs/promises, timers, timers/promises, process, perf_hooks or worker_threads");
  }
  return module;
}

void add_node_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global, kInNode)
      .space("process"_name, Class::Process)
      .space("global"_name, Class::Global)
      .getter("__filename"_name,
              [](const Call& call) { return Completion{call.runtime.heap.string(kProgramPath)}; })
      .function("require"_name, [](const Call& call) {
        return Completion{load_module(call.runtime, to_text(call.runtime, call[0]))};
      });
  Members(all, Class::Process)
      .function("nextTick"_name, next_tick)
      .function("on"_name, change_listener)
      .function("once"_name, change_listener)
      .function("off"_name, change_listener);
  Members(all, Class::Modules)
      .space("fs"_name, Class::Fs)
      .space("fs/promises"_name, Class::FsPromises)
      .space("timers"_name, Class::Timers)
      .space("timers/promises"_name, Class::TimersPromises)
      .space("process"_name, Class::Process)
      .space("perf_hooks"_name, Class::PerfHooks)
      .space("worker_threads"_name, Class::WorkerThreads);
  for (const Class owner : {Class::Fs, Class::FsPromises}) {
    Members(all, owner).function("readFile"_name, request_io).function("stat"_name, request_io);
  }
  Members(all, Class::Fs).space("promises"_name, Class::FsPromises);
  Members(all, Class::Timers).space("promises"_name, Class::TimersPromises);
}

}  // namespace loopcheck
