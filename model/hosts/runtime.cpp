#include "model/hosts/runtime.hpp"

#include <fmt/format.h>

#include "model/hosts/events.hpp"
#include "model/hosts/frame_time.hpp"
#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

Rule rule_for_a_throw(Profile profile) {
  if (profile == Profile::Cpp) return Rule::ExactlyOnce;
  return profile == Profile::Node ? Rule::ThrowWithHandler : Rule::ThrowContinues;
}

void report_error(Runtime& runtime, const Steps& steps) {
  switch (runtime.profile) {
    case Profile::Browser: return report_error_to_window(runtime, steps.data);
    case Profile::Node: return report_error_to_process(runtime, steps.data);
    case Profile::Cpp: return report_to_embedder(runtime, "uncaught", steps.data);
    default:
      throw ProcessEnd{Ending::Uncaught, 1, "Uncaught " + describe_thrown(runtime, steps.data)};
  }
}

// A module that awaits gives a promise, whose rejection is an uncaught error.
void start_script(Runtime& runtime, const Steps& steps) {
  if (runtime.profile == Profile::Browser) queue_load_events(runtime);
  if (!as<Closure>(steps.callback)->code->is_async)
    return void(runtime.invoke(steps.callback, {}, {}));
  const NativeFunction report = [](const Call& call) {
    call.realm.note_inexact_output(
        "a module throws after it has awaited, and each loader takes its own number of jobs to say "
        "so");
    runtime_of(call).scheduler->queue_microtask(runtime_of(call).enqueue(
        {.source = Source::Microtask, .rule = Rule::JobFifo, .api = "module's error"},
        {.run = [](Runtime& host, const Steps& failure) { host.throw_uncaught(failure.data); },
         .data = call[0]}));
    return Completion{};
  };
  const NativeFunction evaluate = [](const Call& call) {
    PromiseObject* module = runtime_of(call).host.module =
        as<PromiseObject>(call.realm.call(call[0]));
    call.realm.promises.react(*module, {}, call[1], Rule::TopLevelAwait, {});
    return Completion{};
  };
  runtime.invoke(runtime.new_native(evaluate), {}, {steps.callback, runtime.new_native(report)});
}

}  // namespace

Run run_program(const Executable& executable, Profile profile, const SchedulerFactory& factory,
                const RunOptions& options) {
  Run run;
  Runtime runtime(executable, profile, options, run);
  try {
    runtime.run_script(factory);
  } catch (const ProcessEnd& exit) {
    run.ending = exit.ending;
    run.exit_code = exit.exit_code;
    run.message = exit.message;
    run.position = runtime.machine.throw_position();
  } catch (const Thrown&) {
    run.ending = Ending::Refused;
    run.message =
        "a throw from a getter that the host itself reads is not supported; catch it there";
    run.position = runtime.machine.throw_position();
  } catch (const InputError& error) {
    run.ending = Ending::Refused;
    run.message = error.what();
    run.position = error.position;
  } catch (const OverBudget& over) {
    run.ending = Ending::OverBudget;
    run.position = runtime.machine.position();
    runtime.budget.diagnose(over.resource, run);
  } catch (const Stop&) {
    run.ending = Ending::Stopped;
  }
  run.steps = runtime.budget.steps_spent();
  run.callbacks = std::max<std::size_t>(runtime.machine.entries(), 1) - 1;
  return run;
}

Runtime::Runtime(const Executable& program, Profile host_profile, const RunOptions& options,
                 Run& result)
    : Realm(program, ProfileSet(host_profile).bits(), options, result), profile(host_profile) {
  global = heap.make<EventTarget>(&intrinsic(object_prototype), "window");
  global->blueprint = &global_members();
  steps_.reserve(kTypicalWorkCount);
}

void Runtime::run_script(const SchedulerFactory& factory) {
  scheduler = factory(*this, profile);
  const Steps steps{.run = start_script,
                    .callback = new_closure(executable, executable.functions[0], nullptr)};
  scheduler->run(
      enqueue({.source = Source::Script, .rule = Rule::RunToCompletion, .api = "script"}, steps),
      executable.entry);
  run_.exit_code = final_exit_code(*this);
  cite(Rule::ExactlyOnce);
  cite(Rule::PinnedOrder);
}

WorkId Runtime::add_steps(Work work, const Steps& steps) {
  work.callback_line = line_of(steps.callback);
  if (!steps.arguments.empty() && (work.source == Source::Timer ||
                                   work.source == Source::Immediate || work.source == Source::Tick))
    cite(Rule::CallbackArguments);
  const WorkId id = add_work(work);
  steps_.resize(id);
  steps_.push_back(steps);
  return id;
}

WorkId Runtime::enqueue(Work work, const Steps& steps) {
  const WorkId id = add_steps(work, steps);
  recorder.record(EventKind::Enqueue, id, 0, work.rule);
  return id;
}

void Runtime::begin_task(WorkId work) {
  begin(work);
  const Source source = recorder.work(work).source;
  const bool is_task = !is_job(source) && source != Source::Script && source != Source::Error &&
                       source != Source::Rejection;
  if (is_task && profile != Profile::Cpp) scheduler->spend(kTaskCost);
}

void Runtime::run(WorkId work) {
  const Steps steps = steps_[work];
  begin_task(work);
  if (steps.run != nullptr) {
    steps.run(*this, steps);
  } else {
    invoke(steps.callback, steps.data, steps.arguments);
  }
  end();
}

Value Runtime::invoke(Value callback, Value self, std::span<const Value> arguments) {
  if (machine.is_idle()) resume_work();
  const Completion result = machine.call(callback, self, arguments);
  if (machine.is_idle()) {
    finish_callback(result, machine.throw_position().line);
  } else if (result.threw) {
    report_error(*this, {.data = result.value});
  }
  return result.threw ? Value() : result.value;
}

Completion Runtime::call_then_clean_up(Value callback) {
  const Completion result = machine.call(callback);
  finish_callback({});
  resume_work();
  return result;
}

void Runtime::resume_work() {
  if (std::exchange(paused_, false)) recorder.begin(running_, EventKind::Resume);
}

void Runtime::finish_callback(Completion result, std::uint32_t line) {
  const WorkId work = running_;
  std::optional<WorkId> error_report;
  if (result.threw) {
    recorder.record(EventKind::Throw, work);
    recorder.last_line() = line;
    error_report = enqueue({.source = Source::Error,
                            .rule = rule_for_a_throw(profile),
                            .api = "error report",
                            .cause = work,
                            .line = line},
                           {.run = report_error, .data = result.value});
  }
  end();
  scheduler->after_callback(error_report);
  running_ = work;
}

void Runtime::run_frame_callback(WorkId work, Micros frame_time) {
  begin_task(work);
  const Closure* callback = as<Closure>(steps_[work].callback);
  if (callback != nullptr && callback->unit == &executable && run_.why_inexact.empty() &&
      host.timeless_callbacks.insert(callback->code).second &&
      may_show_its_argument(*executable.program, *callback->code))
    note_inexact_output("the program takes a frame's time, which differs from run to run");
  invoke(steps_[work].callback, {}, {static_cast<double>(frame_time) / kMicrosPerMilli});
}

void Runtime::run_idle_callback(WorkId work, bool timed_out) {
  begin_task(work);
  invoke(steps_[work].callback, {}, {new_idle_deadline(*this, timed_out)});
}

Value Runtime::self_resolution_error(PromiseId /*promise*/) {
  return new_error("TypeError"_name,
                   engine_message("Chaining cycle detected for promise #<Promise>"));
}

void Runtime::report_rejection(PromiseId promise, bool handled) {
  const bool in_node = profile == Profile::Node;
  const PromiseObject::Place place =
      handled ? promises[promise].late_handler : promises[promise].settler;
  begin(enqueue({.source = Source::Rejection,
                 .rule = in_node                   ? Rule::NodeRejectionReport
                         : profile == Profile::Cpp ? Rule::RejectionTracking
                                                   : Rule::RejectionReport,
                 .subject = promise,
                 .api = handled ? "late handler report" : "unhandled rejection report",
                 .cause = place.work,
                 .line = place.line},
                {}));
  if (profile == Profile::Cpp) {
    report_to_embedder(*this, "unhandled", promises[promise].outcome.value);
  } else {
    (in_node ? report_rejection_to_process : report_rejection_to_window)(*this, promises[promise],
                                                                         handled);
  }
  end();
}

WorkId Runtime::new_mutation_job() {
  return enqueue(
      {.source = Source::Microtask, .rule = Rule::MutationCoalesce, .api = "mutation observers"},
      {});
}

void Runtime::run_mutation_job(WorkId work, std::span<const ObserverId> observers) {
  begin(work);
  for (const ObserverId observer : observers) notify_observer(*this, observer);
  end();
}

void Runtime::warn(std::string diagnostic) {
  budget.spend_steps(100 + diagnostic.size());
  recorder.warn(diagnostic);
  run_.diagnostics.push_back(std::move(diagnostic));
}

Micros Runtime::read_clock() {
  scheduler->spend_on_clock_read({machine.call_site(), budget.callbacks_begun()});
  return scheduler->now();
}

void Runtime::refuse_in_this_host(const Member& member) const {
  refuse(fmt::format("`{}` in the {} profile", to_utf8(member.text), name_of(profile)),
         "remove it, or choose another --profile");
}

}  // namespace loopcheck
