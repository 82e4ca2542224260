#pragma once

#include <deque>
#include <loopcheck/loop.hpp>
#include <map>
#include <queue>
#include <unordered_map>

namespace loopcheck {

/// A Loop with what HTML adds: delay coercion and the nesting clamp, message ports, posted tasks,
/// idle callbacks, mutation observers, and reports of errors and rejections.
class BrowserLoop final : public Loop {
 public:
  using Loop::Loop;
  ~BrowserLoop() override { drop_all_work(); }

  template <class F>
  Handle set_timer(double delay, bool repeats, F&& callback) {
    const std::int32_t given = to_delay(delay);
    const std::uint8_t outer_level = in_checkpoint_ ? 0 : nesting_level_;
    return set_timeout(std::chrono::milliseconds(clamp(given, outer_level)),
                       [this, given, repeats, level = outer_level,
                        callback = std::forward<F>(callback)]() mutable {
                         if (level < kClampedLevel) ++level;
                         nesting_level_ = level;
                         const detail::AtExit leave([this] { nesting_level_ = 0; });
                         if (repeats) repeat_after(clamp(given, level));
                         callback();
                       });
  }

  /// The callback is told whether its timeout passed. A timeout of zero means none.
  template <class F>
  Handle request_idle(std::chrono::milliseconds timeout, F&& callback) {
    // The request is a timer, or a task in no list, that the idle queue may run early.
    detail::Task& task = tasks_.make([this, callback = std::forward<F>(callback)]() mutable {
      callback(!std::exchange(idling_, false));
    });
    if (timeout.count() > 0) start(task.index, timeout.count());
    return idle_queue_.emplace_back(tasks_.handle_of(task.index));
  }

  static constexpr std::size_t kPriorityCount = 6;
  /// Of the posted tasks, the highest priority goes first, then the oldest.
  template <class F>
  Handle post_task(std::size_t priority, F&& callback) {
    const Handle task = tasks_.handle_of(tasks_.make(std::forward<F>(callback)).index);
    add_posted_task(task, priority);
    return task;
  }
  /// These two require a posted task that is waiting.
  void set_priority(Handle task, std::size_t priority);
  void cancel_posted_task(Handle task);

  /// Ports are numbered by the caller, densely from 0.
  template <class F>
  void post_to_port(std::uint32_t port, F&& deliver) {
    queue_task(
        [this, port, sequence = messages_posted_++, deliver = std::forward<F>(deliver)]() mutable {
          if (port_at(port).started) {
            deliver();
          } else {
            held_back_ = true;
            port_at(port).held.emplace_back(sequence, &tasks_.make(std::move(deliver)));
          }
        });
  }
  void start_port(std::uint32_t port);

  /// `make_job` is called if a microtask is needed, and returns its callback. That gets the
  /// observers in the order they got a record.
  template <class MakeJob>
  void record_mutation(std::uint32_t observer, MakeJob make_job) {
    if (add_pending_observer(observer))
      queue_microtask([this, notify = make_job()] { notify(take_pending_observers()); });
  }

  /// Runs the first script, outside any task.
  template <class F>
  void run_script(F&& script) {
    in_script_ = true;
    const detail::AtExit leave([this] { in_script_ = false; });
    script();
  }
  /// To be called when a callback has left the script stack empty.
  void after_callback() {
    if (!in_script_) checkpoint();
  }
  template <class F>
  void after_throw(F&& report) {
    after_callback();
    report();
  }

  void on_rejection_handled(RejectionHandler handler) { on_handled_ = std::move(handler); }

 private:
  static constexpr std::uint8_t kClampedLevel = 6;

  /// A message's place in the posting order, and its task.
  using HeldMessage = std::pair<std::uint64_t, detail::Task*>;
  struct Port {
    bool started = false;
    std::vector<HeldMessage> held;
  };

  static std::int32_t to_delay(double delay);
  static std::int32_t clamp(std::int32_t delay, std::uint8_t level) {
    return level == kClampedLevel ? std::max(delay, 4) : delay;
  }

  void add_posted_task(Handle task, std::size_t priority);
  void run_posted_task();
  Port& port_at(std::uint32_t port);
  bool add_pending_observer(std::uint32_t observer);
  std::vector<std::uint32_t> take_pending_observers();

  bool run_oldest_task() override;
  bool run_idle_work() override;
  bool has_work_of_its_own() const override { return !released_.empty() || !idle_queue_.empty(); }
  void report_rejections() override;
  void handled_late(detail::PromiseCore& promise) override;

  /// Of the running timer, counting no further than kClampedLevel.
  std::uint8_t nesting_level_ = 0;
  bool in_script_ = false;

  /// Handles that have gone stale are skipped when they come up.
  std::deque<Handle> idle_queue_;
  bool idling_ = false;

  /// A message takes its place among the tasks when it is posted. If its turn comes before its
  /// port has started, it is held; once released it is older than every task in the queue.
  std::vector<Port> ports_;
  std::priority_queue<HeldMessage, std::vector<HeldMessage>, std::greater<>> released_;
  std::uint64_t messages_posted_ = 0;
  bool held_back_ = false;

  /// By falling priority and then by age; and where each task is in that, by its index.
  using PostedPlace = std::pair<std::size_t, std::uint64_t>;
  std::map<PostedPlace, std::uint32_t> posted_;
  std::unordered_map<std::uint32_t, PostedPlace> posted_places_;
  /// One for each posted task, though not tied to it.
  std::deque<Handle> posted_turns_;
  std::uint64_t tasks_posted_ = 0;

  std::vector<std::uint32_t> pending_observers_;
  std::vector<bool> observer_is_pending_;
  RejectionHandler on_handled_;
};

}  // namespace loopcheck
