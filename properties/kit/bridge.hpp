#pragma once

#include <exception>
#include <loopcheck/adapter.hpp>
#include <memory_resource>

#include "properties/oracles/contract.hpp"
#include "reference/ecmascript.hpp"

namespace loopcheck::kit {

/// Where the script runs: in the loop's first callback, or before `run` is called.
enum class Start : std::uint8_t { InACallback, BeforeRun };

/// What a run on an adapter shows beside its trace.
struct Evidence {
  /// A fault that ended the run. Its place is the end of the trace.
  std::optional<Violation> fault;
  /// What the program needs and the adapter lacks, if that ended the run.
  std::string lacks;
  std::vector<WorkId> adoption_jobs;
};

struct BridgeOptions {
  const Subject& subject;
  const Terms& terms;
  Profile language;
  Start start;
  Millis longest_delay;
  /// Called whenever the loop gets on with the program.
  const std::function<void()>& on_progress;
};

/// Another loop behind the scheduler interfaces. That loop decides all order, and the trace shows
/// what it did.
///
/// Its promises carry no values, and the jobs by which one adopts another are out of our sight. So
/// the reference's promises run beside them: they hold the values, and say in the trace when each
/// reaction was due. Their adoption jobs run as soon as the loop's order implies that its own have.
class Bridge final : public reference::EcmascriptScheduler,
                     public TaskScheduler,
                     public WebScheduler,
                     public NodeTaskScheduler {
 public:
  Bridge(Host& host, const BridgeOptions& options, Evidence& evidence);

  // bridge.cpp
  void run(WorkId script, Entry entry) override;
  Micros now() const override;
  void spend(Micros /*duration*/) override {}
  void spend_on_clock_read(ClockRead read) override;
  void after_callback(std::optional<WorkId> error_report) override;
  void queue_task(WorkId work, Source source) override;
  void set_timer(WorkId work, double delay, bool repeats) override;
  void refresh(WorkId work) override;
  void cancel(WorkId work, Source source) override;
  void next_tick(WorkId work) override;
  void request_frame(WorkId work) override;

  // bridge_jobs.cpp
  void queue_microtask(WorkId work) override;
  ResolverId create_promise(PromiseId promise) override;
  void resolve(ResolverId resolver, Value resolution) override;
  void reject(ResolverId resolver, Value reason) override;
  void then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) override;

  // No adapter has these.
  void post_to_port(PortId /*port*/, WorkId /*message*/) override { lack("ports"); }
  void start_port(PortId /*port*/) override { lack("ports"); }
  void close_port(PortId /*port*/) override { lack("ports"); }
  void open_port(PortId /*port*/, WorkId /*on_close*/) override { lack("ports"); }
  void stop_port(PortId /*port*/) override { lack("ports"); }
  void set_port_ref(PortId /*port*/, bool /*ref*/) override { lack("ports"); }
  void set_ref(WorkId /*work*/, Source /*source*/, bool /*ref*/) override { lack("unref"); }
  void expect_input(WorkId /*work*/, Millis /*at*/) override { lack("clicks"); }
  void run_after(WorkId /*work*/, Millis /*delay*/) override { lack("a browser's own waits"); }
  void post_task(WorkId /*work*/, Priority /*priority*/) override { lack("priorities"); }
  void request_idle(WorkId /*work*/, Millis /*timeout*/) override { lack("idle callbacks"); }
  void observer_got_record(ObserverId /*observer*/) override { lack("mutation observers"); }

 private:
  /// What the loop has been given for a work.
  struct Entrusted {
    /// The loop's name for a timer, which changes if it is set again.
    AnyLoop::Id timer = 0;
    bool is_waiting = false;
    bool is_cancelled = false;
    int stray_calls = 0;
    /// A job's place in the reference's queue, counted from 1.
    std::uint64_t place = 0;
    PromiseId promise = 0;
    bool is_of_an_adoption = false;
    Reaction reaction = {};
    Completion outcome = {};
  };
  struct LoopPromise {
    /// The loop has been told to settle it, or to have it adopt another.
    bool is_resolved = false;
    bool adopts = false;
    /// The count of tasks when it was reported as unhandled.
    std::optional<std::uint64_t> reported_in = {};
    bool is_owed_a_report = false;
    bool is_reported_handled = false;
  };
  /// Thrown through a loop that would otherwise never return.
  struct Runaway {};

  // bridge.cpp
  Entrusted& entrusted(WorkId work);
  [[noreturn]] void lack(std::string_view what) const;
  void need(bool has, const char* member) const;
  [[noreturn]] void fail(Rule rule, std::string explanation) const;
  /// Turns the loop's exception into a fault.
  template <class Calls>
  void call_loop(Calls calls) const {
    options_.on_progress();
    try {
      calls();
    } catch (...) {
      fail_on_exception();
    }
  }
  [[noreturn]] void fail_on_exception() const;
  /// What ends the run must not unwind through the loop, which may be written in C.
  template <class Steps>
  void called_back(WorkId work, Steps steps) {
    if (work != kNoWork) note_call(work);
    if (ending_) return;
    options_.on_progress();
    try {
      steps();
    } catch (...) {
      end_the_run();
    }
  }
  void note_call(WorkId work);
  void end_the_run();
  void start_script(WorkId script);
  void start_timer(WorkId work);
  void run_task(WorkId work);
  void run_frame(WorkId work, Micros time);
  void begin_task();

  // bridge_jobs.cpp
  void enqueue_thenable_job(PromiseId promise, WorkId job) override;
  void enqueue_reaction_job(Reaction reaction, Completion outcome) override;
  void settle(PromiseId promise, Completion outcome) override;
  void track_handler(PromiseId promise) override;
  void take_place(WorkId job);
  void begin_job(WorkId job);
  void run_loops_reaction(WorkId handler, bool rejected);
  void run_adoption_job();
  /// Those that no waiting job is ahead of.
  void run_leading_adoption_jobs();
  bool repeats_to_the_loop(ResolverId resolver) const;
  void report_rejection(PromiseId promise, bool handled);
  void require_all_reports() const;

  const BridgeOptions& options_;
  const Capabilities has_;
  Evidence& evidence_;
  std::exception_ptr ending_;
  bool is_abandoned_ = false;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::deque<Entrusted> entrusted_{&arena_};
  AnyLoop::Id timers_set_ = 0;
  std::uint64_t tasks_begun_ = 0;
  Source last_source_ = Source::Script;

  std::optional<Micros> frame_time_;
  WorkId last_frame_request_ = 0;
  WorkId last_of_this_frame_ = 0;

  std::pmr::deque<LoopPromise> loop_promises_{&arena_};
  std::uint64_t places_taken_ = 0;
  std::deque<WorkId> visible_jobs_;
  std::deque<std::pair<std::uint64_t, Job>> adoption_jobs_;
  bool in_adoption_ = false;

  Micros origin_ = 0;
  mutable Micros last_time_ = 0;
  std::unique_ptr<AnyLoop> loop_;
};

}  // namespace loopcheck::kit
