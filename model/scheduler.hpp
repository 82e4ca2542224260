#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "model/trace.hpp"
#include "model/value.hpp"

// The line between the interpreter and a scheduler. The interpreter runs code and records the
// trace. The scheduler owns every queue, the clock and the promise state machine, and so decides
// all order. Any call on the Host may throw to end the run.
namespace loopcheck {

/// A pair of resolving functions, numbered by the scheduler.
using ResolverId = std::uint32_t;
/// Mutation observers are numbered in the order they were created.
using ObserverId = std::uint32_t;

/// What a value means to the promise that is resolved with it.
struct Resolution {
  /// The value itself, or what reading its `then` threw.
  Completion outcome;
  /// In place of that, for a thenable. The scheduler has to queue it.
  std::optional<WorkId> thenable_job = {};
};

/// Of a posted task, from 0 for a background task to 5 for a user-blocking continuation.
using Priority = std::uint32_t;

/// How an EventTarget goes through its listeners.
enum class Dispatch : std::uint8_t { AsNode, AsTheDom, SnapshotWithoutCapture };

class Host {
 public:
  virtual ~Host() = default;

  virtual const Work& work(WorkId id) const = 0;
  /// How often the program's own code has been entered. Some work runs none.
  virtual std::size_t callbacks_run() const = 0;
  /// The work that began last.
  virtual WorkId last_work() const = 0;
  virtual void run(WorkId work) = 0;
  virtual void run_frame_callback(WorkId work, Micros frame_time) = 0;
  virtual void run_idle_callback(WorkId work, bool timed_out) = 0;

  /// Calls the handler that matches `outcome`, or passes the outcome on if there is none.
  virtual Completion run_reaction(WorkId reaction, Completion outcome) = 0;
  /// Whether a reaction would only do that, or a thenable job only adopt a plain promise.
  virtual bool only_passes_on(WorkId job, bool rejected) const = 0;
  /// Reads the value's `then`, which may run the program's code.
  virtual Resolution examine(PromiseId promise, Value resolution) = 0;
  /// Nothing unless the value is a native promise.
  virtual std::optional<PromiseId> promise_in(Value value) const = 0;
  virtual Value self_resolution_error(PromiseId promise) = 0;
  virtual Completion run_thenable_job(WorkId job, ResolverId resolver) = 0;
  /// To be called just before the promise's reactions are queued.
  virtual void promise_settled(PromiseId promise, Completion outcome) = 0;
  virtual void report_unhandled_rejection(PromiseId promise) = 0;
  virtual void report_handled_rejection(PromiseId promise) = 0;

  /// The scheduler has to queue the job that this returns.
  virtual WorkId new_mutation_job() = 0;
  virtual void run_mutation_job(WorkId job, std::span<const ObserverId> observers) = 0;

  // Each gives work that the scheduler has to run at once, unless the event has no listener.
  virtual std::optional<WorkId> new_before_exit_event() = 0;
  virtual std::optional<WorkId> new_exit_event() = 0;

  /// Notes that a rule has just had an effect; with `work`, on when that work runs.
  virtual void cite(Rule rule, WorkId work = kNoWork) = 0;
  /// For a loop whose deadlines do not follow from the trace.
  virtual void note_deadline(WorkId /*work*/, Micros /*due*/) {}
};

/// One `Date.now()` or `performance.now()` in the program.
struct ClockRead {
  /// Equal for reads at the same place in the code, reached through the same calls.
  std::uint64_t site;
  /// Equal for reads within one callback.
  std::uint64_t callback;
};

/// What every scheduler does. It derives also from each class below that its profile needs.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// Runs the script, then the loop until nothing is left to wait for.
  virtual void run(WorkId script, Entry entry) = 0;
  virtual Micros now() const = 0;
  /// Lets time pass while code runs.
  virtual void spend(Micros duration) = 0;
  virtual void spend_on_clock_read(ClockRead /*read*/) { spend(kClockReadCost); }
  /// A callback other than a promise job has left the stack empty. If it threw, the scheduler has
  /// to run `error_report` before the next task.
  virtual void after_callback(std::optional<WorkId> error_report) = 0;
  virtual void queue_microtask(WorkId work) = 0;
};

class PromiseScheduler {
 public:
  virtual ~PromiseScheduler() = default;
  virtual ResolverId create_promise(PromiseId promise) = 0;
  virtual void resolve(ResolverId resolver, Value resolution) = 0;
  virtual void reject(ResolverId resolver, Value reason) = 0;
  /// Attaches a reaction whose result resolves the new promise `derived`. An await has none.
  virtual void then(PromiseId promise, WorkId reaction, std::optional<PromiseId> derived) = 0;
};

class TaskScheduler {
 public:
  virtual ~TaskScheduler() = default;
  virtual void set_timer(WorkId work, double delay, bool repeats) = 0;
  /// For immediates, window messages, network and I/O.
  virtual void queue_task(WorkId work, Source source) = 0;
  /// For timers, immediates, frame and idle callbacks; also those that ran or were cancelled.
  virtual void cancel(WorkId work, Source source) = 0;
};

class PortScheduler {
 public:
  virtual ~PortScheduler() = default;
  virtual void post_to_port(PortId port, WorkId message) = 0;
  virtual void start_port(PortId port) = 0;
  virtual void close_port(PortId port) = 0;
};

class WebScheduler : public virtual PortScheduler {
 public:
  virtual void expect_input(WorkId work, Millis at) = 0;
  /// A wait that is no timer: it is not clamped, and does not nest.
  virtual void run_after(WorkId work, Millis delay) = 0;
  /// Also changes the priority of a task that is waiting.
  virtual void post_task(WorkId work, Priority priority) = 0;
  virtual void request_frame(WorkId work) = 0;
  /// A timeout of 0 means none.
  virtual void request_idle(WorkId work, Millis timeout) = 0;
  virtual void observer_got_record(ObserverId observer) = 0;
};

class NodeTaskScheduler : public virtual PortScheduler {
 public:
  /// Runtimes with Node's loop differ in this.
  virtual Dispatch way_to_dispatch() { return Dispatch::AsNode; }
  virtual void next_tick(WorkId work) = 0;
  virtual void refresh(WorkId timer) = 0;
  virtual void set_ref(WorkId work, Source source, bool ref) = 0;
  /// Ports open in pairs: 0 and 1, then 2 and 3. `on_close` is to run once the port has closed.
  virtual void open_port(PortId port, WorkId on_close) = 0;
  virtual void stop_port(PortId port) = 0;
  virtual void set_port_ref(PortId port, bool ref) = 0;
};

/// For the cpp profile.
class EmbeddedTaskScheduler {
 public:
  virtual ~EmbeddedTaskScheduler() = default;
  /// The clock moves unannounced, and each wait ends at a multiple of the period.
  virtual void use_real_clock(Micros wake_period) = 0;
  virtual void request_frame(WorkId work) = 0;
  /// Whether the work's handle is not yet stale. The interpreter changes only such work.
  virtual bool is_live(WorkId work) const = 0;
  virtual void restart(WorkId work, Millis delay) = 0;
  virtual void set_keeps_alive(WorkId work, bool keeps_alive) = 0;
};

using SchedulerFactory = std::function<std::unique_ptr<Scheduler>(Host&, Profile)>;

}  // namespace loopcheck
