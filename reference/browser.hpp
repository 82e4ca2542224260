#pragma once

#include <set>

#include "reference/core.hpp"

namespace loopcheck::reference {

/// HTML's event loop. Section names are those of https://html.spec.whatwg.org/.
class BrowserScheduler : public CoreScheduler, public WebScheduler {
 public:
  using CoreScheduler::CoreScheduler;

  void run(WorkId script, Entry entry) override;
  void after_callback(std::optional<WorkId> error_report) override;
  void cancel(WorkId work, Source source) override;
  void post_to_port(PortId port, WorkId message) override;
  void start_port(PortId port) override;
  void close_port(PortId port) override;
  void expect_input(WorkId work, Millis at) override;
  void run_after(WorkId work, Millis delay) override;
  void post_task(WorkId work, Priority priority) override;
  void request_frame(WorkId work) override;
  void request_idle(WorkId work, Millis timeout) override;
  void observer_got_record(ObserverId observer) override;

 protected:
  enum class Step : std::uint8_t { Task, Frame, Idle };

  struct Nesting {
    int level = 0;
    /// The level if microtasks inherited it, as they do in real browsers.
    int inherited_level = 0;
  };

  bool run_next_step() override;
  void perform_microtask_checkpoint() override;
  std::optional<Step> pinned_step() const;
  void run_task(Age age) override;
  Queue queue_of(const Task& task, Age age) const override;
  bool has_tasks() const override {
    return CoreScheduler::has_tasks() || !frame_callbacks_.empty() || !idle_callbacks_.empty();
  }

  virtual Millis coerce_delay(double delay) const;
  virtual int nesting_level() const;
  Wait wait_of(WorkId timer, double delay) override;
  void run_timer(WorkId work, double delay) override;

  virtual WorkId next_posted_task() const;
  void run_posted_task();

  virtual void update_the_rendering();
  void run_frame_callback(WorkId work, Micros frame_time);
  virtual void run_idle_callback(WorkId work, bool timed_out);
  virtual void notify_mutation_observers(WorkId job);

  void track_rejection(PromiseId promise) override;
  void track_handler(PromiseId promise) override;
  void on_checkpoint_end() override;
  virtual void report_rejections(const std::vector<PromiseId>& promises);

  bool running_script_ = false;
  /// Set while an error is reported with the stack not yet cleaned up.
  bool holding_checkpoints_ = false;

  std::map<WorkId, Nesting> nesting_of_timers_;
  Nesting nesting_;

  std::set<PortId> started_ports_;
  /// Messages for ports that have not been started.
  std::map<PortId, Tasks> held_messages_;
  std::optional<PortId> last_port_;

  /// Work is numbered in the order it was queued.
  std::map<WorkId, Priority> posted_tasks_;
  /// Each posted task adds a turn to the loop's tasks, in which the most urgent one runs.
  std::deque<Age> posted_turns_;

  // Work is numbered in request order.
  std::set<WorkId> frame_callbacks_;
  std::set<WorkId> idle_callbacks_;
  Micros next_frame_ = 0;
  bool just_rendered_ = false;

  bool mutation_microtask_queued_ = false;
  /// In the order they got a record.
  std::vector<ObserverId> pending_observers_;
  std::set<ObserverId> is_pending_;

  std::vector<PromiseId> about_to_be_notified_;
  std::set<PromiseId> outstanding_rejections_;
};

}  // namespace loopcheck::reference
