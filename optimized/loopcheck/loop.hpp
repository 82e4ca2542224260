#pragma once

#include <loopcheck/detail/cancellations.hpp>
#include <loopcheck/detail/inbox.hpp>
#include <loopcheck/loop_base.hpp>
#include <optional>

namespace loopcheck {

/// Posts to a loop from any thread. Loop::run waits for as long as a Remote or a copy exists.
class Remote {
 public:
  /// Returns false, and drops the callback, if the loop is gone.
  template <class F>
  bool post(F&& callback) const {
    return inbox_->post(std::forward<F>(callback));
  }

 private:
  friend class Loop;
  explicit Remote(const std::shared_ptr<detail::Inbox>& inbox);

  std::shared_ptr<detail::Inbox> inbox_;
};

/// An event loop with FIFO tasks, timers, frames, and a microtask checkpoint after each callback.
///
/// A callback's exception leaves run or step with nothing lost: call either again to go on.
/// Destroying the loop destroys its waiting callbacks without running them.
class Loop : public LoopBase {
 public:
  static constexpr std::chrono::microseconds kFramePeriod{16'667};

  explicit Loop(Clock clock = Clock::Real);
  virtual ~Loop();

  template <class F>
  Handle queue_task(F&& callback) {
    return set_timeout(std::chrono::milliseconds(0), std::forward<F>(callback));
  }

  /// Timers fire by deadline, then by start. A delay of zero or less queues a task.
  template <class F>
  Handle set_timeout(std::chrono::milliseconds delay, F&& callback) {
    detail::Task& task = tasks_.make(std::forward<F>(callback));
    start(task, delay.count());
    return tasks_.handle_of(task, std::is_trivially_destructible_v<std::decay_t<F>>);
  }

  /// Each period starts once the callback and its microtasks are done, even if they throw.
  template <class F>
  Handle set_interval(std::chrono::milliseconds period, F&& callback) {
    return set_timeout(period, [this, period, callback = std::forward<F>(callback)]() mutable {
      repeat_after(period.count());
      callback();
    });
  }

  /// The callback gets the time of its frame. Frames are at least kFramePeriod apart.
  template <class F>
  Handle request_frame(F&& callback) {
    detail::Task& task = tasks_.make(
        [this, callback = std::forward<F>(callback)]() mutable { callback(frame_time_); });
    frame_callbacks_.push_back(task);
    return tasks_.handle_of(task);
  }

  /// Works on a timer that is already due, and on an interval from inside its callback.
  /// Returns false for a stale handle.
  bool cancel(Handle handle) {
    if (!tasks_.is_plain(handle)) return cancel_now(handle);
    // Where the result is not used, the compiler drops this wait for the task's memory.
    const bool was_pending = tasks_.find(handle) != nullptr && !cancellations_.holds(handle);
    cancellations_.add(handle, tasks_, [this](Handle earlier) { cancel_now(earlier); });
    return was_pending;
  }

  /// Queues a task from any thread, and wakes the loop. One thread's posts run in order.
  template <class F>
  void post(F&& callback) {
    inbox_->post(std::forward<F>(callback));
  }
  Remote remote() { return Remote(inbox_); }
  /// For a loop that drives this one. `wakeup` is called on the posting thread, under a lock, when
  /// a post finds the inbox empty; it must not post.
  void on_post(std::function<void()> wakeup) { inbox_->set_wakeup(std::move(wakeup)); }

  /// Runs until no work and no Remote is left, or until stop. Like step, it throws
  /// std::logic_error when called from a callback.
  void run();
  /// Makes run return after the current step.
  void stop() { stopping_ = true; }
  /// Runs waiting microtasks, a frame if one is due, and one task. It never waits.
  /// Returns whether it ran a frame or a task.
  bool step();
  /// When to call step next, if ever; a time that has passed means at once. It can be early just
  /// after a cancel, and is never late.
  std::optional<std::chrono::microseconds> next_deadline();
  /// Moves a virtual clock on. Timers that fall due are queued, not run.
  void advance(std::chrono::microseconds duration);
  /// Runs microtasks until none is left. Inside a microtask it does nothing.
  void checkpoint() {
    if (!engine_->microtasks.empty() || !engine_->rejections.empty()) run_microtasks();
  }

 protected:
  /// Has the running timer start again, under the same handle.
  void repeat_after(std::int64_t delay) { repeat_delay_ = delay; }
  void start(detail::Task& task, std::int64_t delay) {
    if (delay <= 0) {
      task.deadline = 0;
      incoming_.push_back(task);
      return;
    }
    task.deadline = -std::min(delay, kLastMillisecond);
    undated_.push_back(task);
    if (++burst_ >= next_dating_) date_timers();
  }
  /// Runs a task, wherever it is waiting, and then its microtasks.
  void run_task(detail::Task& task);

  virtual bool run_oldest_task();
  virtual bool run_idle_work() { return false; }
  virtual bool has_work_of_its_own() const { return false; }
  /// Without a handler, the first rejection's exception is thrown.
  virtual void report_rejections();

  bool in_checkpoint_ = false;

 private:
  bool cancel_now(Handle handle) {
    detail::Task* task = tasks_.find(handle);
    if (task == nullptr) return false;
    wheel_.remove(*task);
    tasks_.retire(*task);
    return true;
  }
  /// Has to come between the user's code and the next look at what is waiting.
  void finish_cancellations() {
    cancellations_.finish([this](Handle handle) { cancel_now(handle); });
  }
  void run_microtasks();
  bool run_step();
  bool run_frame_if_due();
  void date_timers();
  void end_burst();
  void collect_tasks();
  bool wait_for_work();

  std::shared_ptr<detail::Inbox> inbox_;
  /// The real clock and the inbox are polled once per batch, not once per task.
  detail::List<detail::Task> batch_;
  detail::List<detail::Task> incoming_;

  /// New timers, with minus their delay as the deadline. Reading the real clock costs more than
  /// all the rest of starting a timer, so a burst of timers shares its readings. A reading is
  /// taken after the timers that it dates, which keeps them from firing early.
  detail::List<detail::Task> undated_;
  std::uint64_t burst_ = 0;
  std::uint64_t next_dating_ = 0;
  std::optional<std::int64_t> repeat_delay_;
  detail::Cancellations cancellations_;

  detail::List<detail::Task> frame_callbacks_;
  detail::List<detail::Task> frame_batch_;
  std::chrono::microseconds frame_time_ = -kFramePeriod;

  bool running_ = false;
  bool stopping_ = false;
  detail::Wheel<6, 8> wheel_;
};

}  // namespace loopcheck
