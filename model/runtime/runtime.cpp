#include "model/runtime/runtime.hpp"

#include "model/runtime/inspect.hpp"
#include "model/runtime/operations.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

struct ProcessExit {
  std::string message;
};

Rule rule_for_a_throw(Profile profile) {
  if (profile == Profile::Cpp) return Rule::ExactlyOnce;
  return profile == Profile::Node ? Rule::ThrowWithHandler : Rule::ThrowContinues;
}

void report_error(Runtime& runtime, const Job& job) {
  switch (runtime.profile) {
    case Profile::Browser: return report_error_to_window(runtime, job.data);
    case Profile::Node: return report_error_to_process(runtime, job.data);
    case Profile::Cpp: return report_to_embedder(runtime, "uncaught", job.data);
    default: runtime.exit_with(job.data);
  }
}

}  // namespace

Run run_program(const Executable& executable, Profile profile, const SchedulerFactory& factory,
                const RunOptions& options) {
  Run run;
  Runtime runtime(executable, profile, options, run);
  try {
    runtime.run_script(factory);
  } catch (const ProcessExit& exit) {
    run.ending = Ending::Uncaught;
    run.message = exit.message;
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
    : executable(program),
      profile(host_profile),
      budget(options.limits),
      heap(budget),
      symbols(SymbolTable::extending(program.program->symbols)),
      machine(*this),
      recorder(*this, result.trace, options),
      promises(*this),
      run_(result),
      strings_(symbols.size()) {
  jobs_.reserve(kTypicalWorkCount);
}

void Runtime::run_script(const SchedulerFactory& factory) {
  scheduler = factory(*this, profile);
  const WorkId script =
      enqueue({.source = Source::Script, .rule = Rule::RunToCompletion, .api = "script"},
              {.callback = heap.make<Closure>(executable.functions[0], nullptr)});
  scheduler->run(script, executable.entry);
  cite(Rule::ExactlyOnce);
  cite(Rule::PinnedOrder);
}

WorkId Runtime::add_work(Work work, const Job& job) {
  budget.spend_memory(sizeof(Work) + sizeof(Job) + kSchedulerBytesPerItem);
  work.callback_line = line_of(job.callback);
  jobs_.push_back(job);
  return recorder.add_work(work);
}

WorkId Runtime::enqueue(Work work, const Job& job) {
  const WorkId id = add_work(work, job);
  recorder.record(EventKind::Enqueue, id, 0, work.rule);
  return id;
}

void Runtime::begin(WorkId work) {
  const Source source = recorder.work(work).source;
  budget.begin(source);
  recorder.begin(work);
  running_ = work;
  paused_ = false;
  const bool is_task = !is_job(source) && source != Source::Script && source != Source::Error &&
                       source != Source::Rejection;
  if (is_task && profile != Profile::Cpp) scheduler->spend(kTaskCost);
}

void Runtime::end() {
  if (!std::exchange(paused_, true)) recorder.record(EventKind::End, running_);
}

void Runtime::run(WorkId work) {
  const Job steps = jobs_[work];
  begin(work);
  if (steps.steps != nullptr) {
    steps.steps(*this, steps);
  } else {
    invoke(steps.callback, steps.data, steps.arguments);
  }
  end();
}

Value Runtime::invoke(Value callback, Value self, std::span<const Value> arguments) {
  if (machine.is_idle() && paused_) {
    recorder.begin(running_, EventKind::Resume);
    paused_ = false;
  }
  const Completion result = machine.call(callback, self, arguments);
  if (machine.is_idle()) {
    finish_callback(result);
  } else if (result.threw) {
    report_error(*this, {.data = result.value});
  }
  return result.threw ? Value() : result.value;
}

void Runtime::finish_callback(Completion result) {
  const WorkId work = running_;
  std::optional<WorkId> error_report;
  if (result.threw) {
    recorder.record(EventKind::Throw, work);
    error_report =
        enqueue({.source = Source::Error, .rule = rule_for_a_throw(profile), .api = "error report"},
                {.steps = report_error, .data = result.value});
  }
  end();
  scheduler->after_callback(error_report);
  running_ = work;
}

void Runtime::run_frame_callback(WorkId work, Micros frame_time) {
  begin(work);
  const Closure* callback = as<Closure>(jobs_[work].callback);
  if (callback != nullptr && callback->code->parameter_count > 0)
    note_inexact_output("the program takes a frame's time, which differs from run to run");
  invoke(jobs_[work].callback, {}, {static_cast<double>(frame_time) / kMicrosPerMilli});
}

void Runtime::run_idle_callback(WorkId work, bool timed_out) {
  begin(work);
  invoke(jobs_[work].callback, {}, {new_idle_deadline(*this, timed_out)});
}

Value Runtime::self_resolution_error(PromiseId /*promise*/) {
  return new_error("TypeError"_name,
                   engine_message("Chaining cycle detected for promise #<Promise>"));
}

void Runtime::report_rejection(PromiseId promise, bool handled) {
  const bool in_node = profile == Profile::Node;
  begin(enqueue({.source = Source::Rejection,
                 .rule = in_node                   ? Rule::NodeRejectionReport
                         : profile == Profile::Cpp ? Rule::RejectionTracking
                                                   : Rule::RejectionReport,
                 .subject = promise,
                 .api = handled ? "late handler report" : "unhandled rejection report"},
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

void Runtime::exit_with(Value thrown) {
  throw ProcessExit{"Uncaught " + describe_thrown(*this, thrown)};
}

void Runtime::warn(std::string diagnostic) {
  budget.spend_steps(100 + diagnostic.size());
  run_.diagnostics.push_back(std::move(diagnostic));
}

Micros Runtime::read_clock() {
  scheduler->spend_on_clock_read({machine.call_site(), budget.callbacks_begun()});
  return scheduler->now();
}

void Runtime::raise(Symbol constructor, const std::string& message) {
  // A C++ throw takes about as long as this many instructions.
  constexpr std::size_t kStepsPerRaise = 1000;
  budget.spend_steps(kStepsPerRaise);
  ++run_.runtime_errors;
  throw Thrown{new_error(constructor, engine_message(message))};
}

void Runtime::refuse(const std::string& what, const std::string& advice) const {
  Position position = machine.position();
  if (position.line == 0) position = {run_.trace.works[running_].line, 1};
  loopcheck::refuse(position, what, advice);
}

String* Runtime::string(Symbol symbol) {
  if (index_of(symbol) >= strings_.size()) return heap.string(symbols.text(symbol));
  String*& cached = strings_[index_of(symbol)];
  if (cached == nullptr) {
    // The program's own symbols outlive the run, so their text needs no copy.
    const std::u16string_view text = symbols.text(symbol);
    cached = heap.make<String>(text.data(), text.size());
  }
  return cached;
}

String* Runtime::string(std::string_view utf8) { return heap.string(to_utf16(utf8)); }

String* Runtime::engine_message(const std::string& message) {
  recorder.note_engine_message(message);
  return string(message);
}

Symbol Runtime::intern(String* string) {
  const std::size_t count = symbols.size();
  const Symbol symbol = symbols.intern(heap.text(string));
  budget.spend_steps(string->length / 8);
  if (symbols.size() > count) budget.spend_memory(32 + 2 * string->length);
  return symbol;
}

std::string Runtime::utf8(Symbol symbol) const { return to_utf8(symbols.text(symbol)); }

std::uint32_t Runtime::line_of(Value callback) const {
  const Closure* closure = as<Closure>(callback);
  return closure == nullptr ? 0 : (*executable.program)[closure->code->node].position.line;
}

Array* Runtime::new_array(std::span<const Value> items) {
  auto* array = heap.make<Array>(heap);
  array->resize(items.size());
  std::ranges::copy(items, array->items().begin());
  return array;
}

Error* Runtime::new_error(Symbol constructor, Value message) {
  auto* error = heap.make<Error>(constructor);
  error->define(heap, "name"_name, string(constructor), false);
  error->define(heap, "message"_name, message, false);
  return error;
}

}  // namespace loopcheck
