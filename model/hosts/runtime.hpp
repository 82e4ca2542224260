#pragma once

#include <vector>

#include "model/hosts/host_state.hpp"
#include "model/vm/realm.hpp"

namespace loopcheck {

/// What to do when the scheduler runs a piece of work.
struct Steps {
  /// Without steps, the callback is called on `data` with the arguments.
  void (*run)(Runtime&, const Steps&) = nullptr;
  Value callback = {};
  Value data = {};
  std::span<const Value> arguments = {};
};

/// Thrown to end the run as Node ends the process.
struct ProcessEnd {
  Ending ending;
  int exit_code;
  std::string message = {};
};

/// A realm with a host's APIs, and the Host that its scheduler drives.
class Runtime final : public Realm, public Host {
 public:
  Runtime(const Executable& program, Profile host_profile, const RunOptions& options, Run& result);
  void run_script(const SchedulerFactory& factory);

  WorkId add_steps(Work work, const Steps& steps);
  /// Adds work that joins its queue at once. The caller hands it to the scheduler.
  WorkId enqueue(Work work, const Steps& steps);
  Steps& steps_of(WorkId work) { return steps_[work]; }
  /// Calls back into the program for the running work, and reports a throw as the host does.
  /// Returns the callback's result.
  Value invoke(Value callback, Value self, std::span<const Value> arguments);
  Value invoke(Value callback, Value self, std::initializer_list<Value> arguments) {
    return invoke(callback, self, std::span(arguments.begin(), arguments.size()));
  }
  /// As invoke with the stack empty, for a caller that takes the throw, and then goes on.
  Completion call_then_clean_up(Value callback);
  /// Ends the running callback as if it had thrown.
  void throw_uncaught(Value thrown) { finish_callback({thrown, true}, work(running_).line); }
  void warn(std::string diagnostic);
  Micros read_clock();

  [[noreturn]] void refuse_in_this_host(const Member& member) const override;
  Value import_module(std::u16string_view name) override { return load_module(*this, name); }
  void expect_click(Value get_target, double millis) override {
    queue_click(*this, get_target, millis);
  }

  const Work& work(WorkId id) const override { return run_.trace.works[id]; }
  std::size_t callbacks_run() const override { return machine.entries(); }
  WorkId last_work() const override { return recorder.current(); }
  bool only_passes_on(WorkId job, bool rejected) const override {
    return promises.only_passes_on(job, rejected);
  }
  void run(WorkId work) override;
  void run_frame_callback(WorkId work, Micros frame_time) override;
  void run_idle_callback(WorkId work, bool timed_out) override;
  Completion run_reaction(WorkId reaction, Completion outcome) override {
    return promises.run_reaction(reaction, outcome);
  }
  Resolution examine(PromiseId promise, Value resolution) override {
    return promises.examine(promise, resolution);
  }
  std::optional<PromiseId> promise_in(Value value) const override {
    const PromiseObject* promise = as<PromiseObject>(value);
    return promise == nullptr ? std::nullopt : std::optional(promise->id);
  }
  Value self_resolution_error(PromiseId promise) override;
  Completion run_thenable_job(WorkId work, ResolverId resolver) override {
    return promises.run_thenable_job(work, resolver);
  }
  void promise_settled(PromiseId promise, Completion outcome) override {
    promises.settled(promise, outcome);
  }
  void report_unhandled_rejection(PromiseId promise) override { report_rejection(promise, false); }
  void report_handled_rejection(PromiseId promise) override { report_rejection(promise, true); }
  WorkId new_mutation_job() override;
  void run_mutation_job(WorkId work, std::span<const ObserverId> observers) override;
  std::optional<WorkId> new_before_exit_event() override {
    return new_process_event(*this, "beforeExit"_name);
  }
  std::optional<WorkId> new_exit_event() override { return new_process_event(*this, "exit"_name); }
  void cite(Rule rule, WorkId work = kNoWork) override { recorder.cite(rule, work); }
  void note_deadline(WorkId work, Micros due) override { recorder.note_deadline(work, due); }

  const Profile profile;
  HostState host;

 private:
  void begin_task(WorkId work);
  void resume_work();
  /// The line is that of a throw.
  void finish_callback(Completion result, std::uint32_t line = 0);
  void report_rejection(PromiseId promise, bool handled);

  /// By work. Those of promises have none.
  std::vector<Steps> steps_;
};

inline Runtime& runtime_of(const Call& call) { return static_cast<Runtime&>(call.realm); }

}  // namespace loopcheck
