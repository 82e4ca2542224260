#pragma once

#include <loopcheck/detail/inbox.hpp>
#include <loopcheck/detail/wheel.hpp>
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

  explicit Loop(Clock clock = Clock::Real) : Loop(detail::LoopClock(clock)) {}
  /// The source has to outlive the loop.
  explicit Loop(TimeSource& source) : Loop(detail::LoopClock(source)) {}
  virtual ~Loop();

  template <class F>
  Handle queue_task(F&& callback) {
    return set_timeout(std::chrono::milliseconds(0), std::forward<F>(callback));
  }

  /// Timers and tasks go by deadline, then by start. A delay of zero or less queues a task.
  template <class F>
  Handle set_timeout(std::chrono::milliseconds delay, F&& callback) {
    const std::uint32_t task = tasks_.make(std::forward<F>(callback)).index;
    start(task, delay.count());
    return tasks_.handle_of(task);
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
    tasks_.flags(task.index).is_frame = true;
    frame_callbacks_.push_back(task);
    return tasks_.handle_of(task.index);
  }

  /// Works on a timer that is already due, and on an interval from inside its callback.
  /// Returns false for a stale handle.
  bool cancel(Handle handle) {
    if (!tasks_.is_current(handle)) return false;
    // The next timer that is set will take its place.
    tasks_.prefetch(handle.index);
    withdraw(handle.index);
    tasks_.retire(handle.index);
    return true;
  }

  /// Starts a timer or task again with this delay, under the same handle, also from inside its
  /// callback. An interval keeps its period afterwards. Returns false for a stale handle or a
  /// frame.
  bool restart(Handle handle, std::chrono::milliseconds delay) {
    if (!tasks_.is_current(handle)) return false;
    if (!tasks_.state(handle.index).in_wheel() && tasks_.flags(handle.index).is_frame) return false;
    withdraw(handle.index);
    start(handle.index, delay.count());
    return true;
  }

  /// Work that does not keep the loop alive still runs for as long as other work does.
  /// Returns false for a stale handle.
  bool set_keeps_alive(Handle handle, bool keeps_alive) {
    if (!tasks_.is_current(handle)) return false;
    tasks_.set_background(handle.index, !keeps_alive);
    return true;
  }

  /// Wakes the loop from any thread. The loop queues all that has been posted as tasks, in the
  /// first step in which no earlier post is waiting. One thread's posts run in order.
  template <class F>
  void post(F&& callback) {
    inbox_.post(std::forward<F>(callback));
  }
  Remote remote() { return Remote(context_->inbox); }
  /// For a loop that drives this one. `wakeup` is called on the posting thread, under a lock, when
  /// a post finds the inbox empty; it must not post.
  void on_post(std::function<void()> wakeup) { inbox_.set_wakeup(std::move(wakeup)); }

  /// Runs while the loop is alive, or until stop. Like step, it throws
  /// std::logic_error when called from a callback.
  void run();
  /// Whether there is a Remote, or work that keeps the loop alive.
  bool is_alive() const;
  /// Makes run return after the current step. Outside run, it makes the next one return at once.
  void stop() { stopping_ = true; }
  /// Runs waiting microtasks, a frame if one is due, and one task. It never waits.
  /// Returns whether it ran a frame or a task.
  bool step();
  /// When to call step next, if ever; a time that has passed means at once. It can be early
  /// after a cancel or a restart, and is never late.
  std::optional<std::chrono::microseconds> next_deadline();
  /// Runs microtasks until none is left. Inside a microtask it does nothing.
  void checkpoint() {
    if (has_microtasks()) run_microtasks();
  }

 protected:
  /// Has the running timer start again, under the same handle.
  void repeat_after(std::int64_t delay) { repeat_delay_ = std::max<std::int64_t>(delay, 0); }
  void start(std::uint32_t task, std::int64_t delay) {
    if (delay > 0) {
      if (const std::optional<std::int64_t> deadline = clock_.deadline_after(delay)) {
        return wheel_.insert(*deadline, {task, ++tasks_.state(task).stamp});
      }
    }
    // A task's deadline is now, so it goes behind every timer that is due.
    collect_due_timers();
    ready_.push_back(tasks_.at(task));
  }
  /// Takes a task from wherever it is waiting.
  void withdraw(std::uint32_t task) {
    detail::TaskState& state = tasks_.state(task);
    if (!state.in_wheel()) return tasks_.at(task).unlink();
    ++state.stamp;
    wheel_.note_removal([this](detail::Ticket ticket) { return is_live(ticket); });
  }
  /// Runs a task that is not in the wheel, and then its microtasks.
  void run_task(detail::Task& task);

  virtual bool run_oldest_task();
  virtual bool run_idle_work() { return false; }
  virtual bool has_work_of_its_own() const { return false; }
  /// Without a handler, the first rejection's exception is thrown.
  virtual void report_rejections();

  bool in_checkpoint_ = false;

 private:
  static constexpr std::int64_t kNoRepeat = -1;

  explicit Loop(const detail::LoopClock& clock);
  auto enter();
  bool has_microtasks() const {
    return !context_->microtasks.empty() || !context_->rejections.empty();
  }
  void run_microtasks();
  bool run_step();
  bool run_frame_if_due();
  void collect_due_timers() {
    if (!wheel_.empty()) collect_timers_until(clock_.millis());
  }
  void collect_timers_until(std::int64_t time);
  bool is_live(detail::Ticket ticket) { return tasks_.state(ticket.id).stamp == ticket.stamp; }
  void collect_posts();
  void run_next_post();
  bool has_posts() const { return !posts_place_.empty() || inbox_.has_messages(); }
  /// Returns false if nothing can come any more.
  bool wait_for_work();

  detail::Inbox& inbox_ = *context_->inbox;
  /// The posts that were taken last, and what stands for those still to run in the list below.
  detail::Inbox::Messages posts_;
  std::size_t next_post_ = 0;
  detail::List<detail::Task> posts_place_;
  /// By deadline, then by start. Timers that are due may still be in the wheel, but none that has
  /// to precede one of these.
  detail::List<detail::Task> ready_;
  std::int64_t repeat_delay_ = kNoRepeat;

  detail::List<detail::Task> frame_callbacks_;
  detail::List<detail::Task> frame_batch_;
  std::chrono::microseconds frame_time_ = -kFramePeriod;

  bool running_ = false;
  bool stopping_ = false;
  detail::Wheel<> wheel_{context_->pool};
};

}  // namespace loopcheck
