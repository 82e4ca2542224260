#pragma once

#include <algorithm>
#include <deque>
#include <loopcheck/adapter.hpp>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

/// A whole loop on virtual time, which is its own adapter. Its steps are virtual so that the other
/// examples, and the tests that plant mistakes, can each replace one.
class SmallLoop {
 public:
  using Callback = loopcheck::Callback;
  using Millis = std::chrono::milliseconds;
  using Micros = std::chrono::microseconds;
  /// A deadline, and then the order of starting.
  using Key = std::pair<std::int64_t, std::int64_t>;

  struct TimerState {
    Callback callback;
    std::optional<Millis> period;
    Key key = {};
  };
  using Timer = std::shared_ptr<TimerState>;

  struct Promise {
    bool is_resolved = false;
    std::optional<bool> rejected;
    bool is_handled = false;
    std::vector<loopcheck::Reaction> reactions;
  };

  virtual ~SmallLoop() = default;

  virtual void run() {
    drain();
    while (step()) {
    }
  }
  Micros now() const { return now_; }
  void advance(Micros duration) { now_ += duration; }

  virtual void post(Callback callback) { tasks_.push_back(std::move(callback)); }
  void queue_microtask(Callback callback) { jobs_.push_back(std::move(callback)); }

  Timer set_timer(Millis delay, Callback callback) {
    return add_timer(delay, {std::move(callback), {}});
  }
  Timer set_interval(Millis period, Callback callback) {
    return add_timer(period, {std::move(callback), period});
  }
  virtual void cancel_timer(Timer& timer) {
    timer->period.reset();
    timers_.erase(timer->key);
  }
  virtual void restart_timer(Timer& timer, Millis delay) {
    timers_.erase(timer->key);
    start(timer, delay);
  }

  Promise* make_promise() { return &promises_.emplace_back(); }
  void fulfill(Promise* promise) {
    if (claim(*promise)) settle(*promise, false);
  }
  void reject(Promise* promise) {
    if (claim(*promise)) settle(*promise, true);
  }
  virtual void adopt(Promise* promise, Promise* source) {
    if (!claim(*promise)) return;
    if (promise == source) return settle(*promise, true);
    queue_microtask([=, this] { follow(promise, source); });
  }
  virtual void then(Promise* promise, loopcheck::Reaction reaction) {
    promise->is_handled = true;
    promise->reactions.push_back(std::move(reaction));
    if (promise->rejected) queue_reactions(*promise);
  }

 protected:
  /// Returns false once nothing is left.
  virtual bool step() {
    const bool timer_is_due = !timers_.empty() && deadline_of(timers_.begin()->first) <= now_;
    if (!timer_is_due && !tasks_.empty()) {
      const Callback task = std::move(tasks_.front());
      tasks_.pop_front();
      call(task);
    } else if (!timers_.empty()) {
      wait_until(deadline_of(timers_.begin()->first));
      fire(timers_.extract(timers_.begin()).mapped());
    } else {
      return false;
    }
    return true;
  }

  virtual void call(const Callback& callback) {
    callback();
    drain();
  }
  virtual void drain() {
    while (!jobs_.empty()) run_oldest_job();
  }
  void run_oldest_job() {
    const Callback job = std::move(jobs_.front());
    jobs_.pop_front();
    job();
  }

  virtual void wait_until(Micros time) { now_ = std::max(now_, time); }
  virtual Micros deadline_of(Key key) const { return Millis(key.first); }
  virtual Key key_for(Millis delay) {
    return {(std::chrono::floor<Millis>(now_) + delay).count(), ++starts_};
  }
  virtual void start(const Timer& timer, Millis delay) {
    timers_[timer->key = key_for(delay)] = timer;
  }
  virtual void fire(const Timer& timer) {
    call(timer->callback);
    if (timer->period) start(timer, *timer->period);
  }

  virtual bool claim(Promise& promise) { return !std::exchange(promise.is_resolved, true); }
  virtual void settle(Promise& promise, bool rejected) {
    promise.rejected = rejected;
    queue_reactions(promise);
  }
  void follow(Promise* promise, Promise* source) {
    then(source, [=, this](bool rejected) { settle(*promise, rejected); });
  }
  void queue_reactions(Promise& promise) {
    for (const loopcheck::Reaction& reaction : std::exchange(promise.reactions, {}))
      queue_microtask([reaction, rejected = *promise.rejected] { reaction(rejected); });
  }

  Micros now_{0};
  std::int64_t starts_ = 0;
  std::deque<Callback> tasks_;
  std::deque<Callback> jobs_;
  std::map<Key, Timer> timers_;

 private:
  Timer add_timer(Millis delay, TimerState state) {
    auto timer = std::make_shared<TimerState>(std::move(state));
    start(timer, delay);
    return timer;
  }

  std::deque<Promise> promises_;
};
