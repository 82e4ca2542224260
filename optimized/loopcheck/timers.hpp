#pragma once

#include <loopcheck/loop.hpp>
#include <loopcheck/promise.hpp>

// Promises that a timer settles.
namespace loopcheck {

/// Rejects a sleep whose timer was cancelled.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("the sleep was cancelled") {}
};

struct TimedOut : std::runtime_error {
  TimedOut() : std::runtime_error("the promise was not settled in time") {}
};

struct Sleep {
  Promise<> promise;
  /// For Loop::cancel, restart and set_keeps_alive.
  Handle timer;
};

namespace detail {

/// A timer's callback, which tells the promise if it is destroyed without having run.
class Alarm {
 public:
  explicit Alarm(Ref<StateOf<void>> sleeper) noexcept : sleeper_(std::move(sleeper)) {}
  Alarm(Alarm&&) noexcept = default;
  Alarm& operator=(Alarm&&) = delete;
  ~Alarm() {
    if (sleeper_.get() == nullptr || !sleeper_->pending()) return;
    // Whoever cancels a sleep knows of it, so it is no unhandled rejection if nobody else waits.
    sleeper_->mark_handled();
    sleeper_->reject(std::make_exception_ptr(Cancelled()));
  }

  void operator()() const {
    if (sleeper_->pending()) sleeper_->fulfill({});
  }

 private:
  Ref<StateOf<void>> sleeper_;
};

}  // namespace detail

inline Sleep start_sleep(Loop& loop, std::chrono::milliseconds delay) {
  const auto state = detail::StateOf<void>::make(loop.context());
  return {Promise<>(state), loop.set_timeout(delay, detail::Alarm(state))};
}

inline Promise<> sleep_for(Loop& loop, std::chrono::milliseconds delay) {
  return start_sleep(loop, delay).promise;
}

/// Settles as the promise does, one job later, or is rejected with TimedOut after the delay.
/// Either way no timer is left.
template <class T>
Promise<T> timeout(Loop& loop, const Promise<T>& promise, std::chrono::milliseconds delay) {
  const auto result = detail::StateOf<T>::make(loop.context());
  const Handle timer =
      loop.set_timeout(delay, [result] { result->reject(std::make_exception_ptr(TimedOut())); });
  promise.state().subscribe([&loop, timer, result](detail::StateOf<T>& source) {
    loop.cancel(timer);
    if (result->pending()) result->settle_as(source);
  });
  return Promise<T>(result);
}

/// On the promise's own loop.
template <class T>
Promise<T> timeout(const Promise<T>& promise, std::chrono::milliseconds delay) {
  return timeout(promise.state().context.loop_with_timers(), promise, delay);
}

}  // namespace loopcheck
