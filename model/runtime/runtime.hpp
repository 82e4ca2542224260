#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/runtime/host_state.hpp"
#include "model/runtime/machine.hpp"
#include "model/runtime/promises.hpp"
#include "model/runtime/recorder.hpp"

namespace loopcheck {

inline constexpr std::size_t kTypicalWorkCount = 128;
/// What the memory budget allows for a scheduler's own record of one promise or piece of work.
inline constexpr std::size_t kSchedulerBytesPerItem = 96;

/// What to do when the scheduler runs a piece of work.
struct Job {
  /// Without steps, the callback is called on `data` with the arguments.
  void (*steps)(Runtime&, const Job&) = nullptr;
  Value callback = {};
  Value data = {};
  std::span<const Value> arguments = {};
  WorkId next_reaction = kNoWork;
};

/// The state of one run, and the Host that its scheduler drives.
class Runtime final : public Host {
 public:
  Runtime(const Executable& program, Profile host_profile, const RunOptions& options, Run& result);
  void run_script(const SchedulerFactory& factory);

  WorkId add_work(Work work, const Job& job);
  /// Adds work that joins its queue at once. The caller hands it to the scheduler.
  WorkId enqueue(Work work, const Job& job);
  Job& job(WorkId work) { return jobs_[work]; }
  void begin(WorkId work);
  void end();
  /// Calls back into the program for the running work, and reports a throw as the host does.
  /// Returns the callback's result.
  Value invoke(Value callback, Value self, std::span<const Value> arguments);
  Value invoke(Value callback, Value self, std::initializer_list<Value> arguments) {
    return invoke(callback, self, std::span(arguments.begin(), arguments.size()));
  }
  /// Ends the running callback as if it had thrown.
  void throw_uncaught(Value thrown) { finish_callback({thrown, true}); }
  /// Ends the run as Node ends the process.
  [[noreturn]] void exit_with(Value thrown);
  void warn(std::string diagnostic);
  void note_logged_object() { run_.logs_an_object = true; }
  void note_inexact_output(const char* why) { run_.why_inexact = why; }
  Micros read_clock();

  /// Throws a JavaScript error that the program may catch.
  [[noreturn]] void raise(Symbol constructor, const std::string& message);
  /// Ends the run at something that is outside the language.
  [[noreturn]] void refuse(const std::string& what, const std::string& advice) const;

  String* string(Symbol symbol);
  String* string(std::string_view utf8);
  /// A message that no standard words, such as that of a TypeError.
  String* engine_message(const std::string& message);
  Symbol intern(String* string);
  std::string utf8(Symbol symbol) const;
  std::uint32_t line_of(Value callback) const;
  Object* new_object(Class type = Class::Plain) { return heap.make<Object>(type); }
  Array* new_array(std::span<const Value> items = {});
  Error* new_error(Symbol constructor, Value message);

  const Work& work(WorkId id) const override { return run_.trace.works[id]; }
  std::size_t callbacks_run() const override { return machine.entries(); }
  void run(WorkId work) override;
  void run_frame_callback(WorkId work, Micros frame_time) override;
  void run_idle_callback(WorkId work, bool timed_out) override;
  Completion run_reaction(WorkId reaction, Completion outcome) override {
    return promises.run_reaction(reaction, outcome);
  }
  Resolution classify(PromiseId promise, Value resolution) override {
    return promises.classify(promise, resolution);
  }
  std::optional<PromiseId> promise_in(Value value) const override {
    const PromiseObject* promise = as<PromiseObject>(value);
    return promise == nullptr ? std::nullopt : std::optional(promise->id);
  }
  Value self_resolution_error(PromiseId promise) override;
  WorkId new_thenable_job(PromiseId promise, Value thenable) override {
    return promises.new_thenable_job(promise, thenable);
  }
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
  void cite(Rule rule, WorkId work = kNoWork) override { recorder.cite(rule, work); }

  const Executable& executable;
  const Profile profile;
  Budget budget;
  Heap heap;
  SymbolTable symbols;
  Machine machine;
  Recorder recorder;
  Promises promises;
  HostState host;
  /// Arrays that are being turned into text, one inside the other.
  std::size_t join_depth = 0;
  std::unique_ptr<Scheduler> scheduler;

 private:
  void finish_callback(Completion result);
  void report_rejection(PromiseId promise, bool handled);

  Run& run_;
  std::vector<Job> jobs_;
  std::vector<String*> strings_;
  /// The innermost work that the scheduler is running, and whether it has left the stack empty.
  WorkId running_ = kNoWork;
  bool paused_ = true;
};

}  // namespace loopcheck
