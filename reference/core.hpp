#pragma once

#include <map>

#include "reference/ecmascript.hpp"
#include "reference/pair_rule.hpp"

namespace loopcheck::reference {

/// Tasks, timers and checkpoints, as in HTML's event loop
/// (https://html.spec.whatwg.org/multipage/webappapis.html) without anything of the web's own.
class CoreScheduler : public EcmascriptScheduler, public TaskScheduler {
 public:
  using EcmascriptScheduler::EcmascriptScheduler;

  void run(WorkId script, Entry entry) override;
  void set_timer(WorkId work, double delay, bool repeats) override;
  void queue_task(WorkId work, Source source) override;
  void cancel(WorkId work, Source source) override;

 protected:
  /// When a task becomes runnable, and then the order in which it was made.
  struct Age {
    Micros runnable_at;
    std::uint64_t sequence;

    auto operator<=>(const Age&) const = default;
  };

  /// How long a timer waits. A real engine may take it for anything from `least` to `most`.
  struct Wait {
    Millis pinned = 0;
    Millis least = pinned;
    Millis most = pinned;
  };

  struct Task {
    Source source;
    WorkId work = kNoWork;
    Job steps = {};
    Wait wait = {};
    PortId port = 0;
  };
  using Tasks = std::map<Age, Task>;
  /// The tasks of one queue run in order. A source may have several.
  using Queue = std::pair<Source, std::uint64_t>;

  /// Returns false when there is nothing left to run or to wait for.
  virtual bool run_next_step();
  virtual void perform_microtask_checkpoint();
  virtual void on_checkpoint_end() {}

  Age new_age(Micros runnable_at) { return {runnable_at, next_sequence_++}; }
  virtual void add_task(Task task, Age age);
  Task take_task(Age age);
  /// Waits for the task if need be, and runs it.
  virtual void run_task(Age age);
  /// The tasks that may go next, oldest first.
  std::vector<Age> permitted_tasks() const;
  virtual Queue queue_of(const Task& task, Age age) const;
  virtual bool has_tasks() const { return !tasks_.empty() || !active_timers_.empty(); }

  /// The time `delay` after now on a clock that counts whole milliseconds.
  Micros deadline_after(Millis delay) const;
  virtual Wait wait_of(WorkId timer, double delay);
  virtual void start_timer(WorkId work, double delay, bool is_repeat);
  virtual void run_timer(WorkId work, double delay);

  /// Timers that are not yet due are among them.
  Tasks tasks_;
  std::map<WorkId, Age> ages_;
  /// Each timer that is not cleared or done, and whether it repeats.
  std::map<WorkId, bool> active_timers_;
  bool in_checkpoint_ = false;

 private:
  std::uint64_t next_sequence_ = 0;
  // Only a search asks which tasks may go next, and only a search keeps the two indexes.
  const bool is_searched_ = environment_->leaves_open(Rule::SourceChoice);
  std::map<Queue, std::set<Age>> queues_;
  PairRule timer_order_{false};
};

}  // namespace loopcheck::reference
