#pragma once

#include "small_loop.hpp"

/// The small loop with Node's ticks, and its phases of timers and of immediates.
class NodeLikeLoop : public SmallLoop {
 public:
  static loopcheck::Contract contract() { return {.profile = loopcheck::Contract::Node}; }

  void next_tick(Callback callback) { ticks_.push_back(std::move(callback)); }

 protected:
  bool step() override {
    if (tasks_.empty() && timers_.empty()) return false;
    if (tasks_.empty()) wait_until(deadline_of(timers_.begin()->first));
    for (const Micros time = now_; !timers_.empty() && deadline_of(timers_.begin()->first) <= time;)
      fire(timers_.extract(timers_.begin()).mapped());
    check_phase();
    return true;
  }
  virtual void check_phase() {
    for (const Callback& task : std::exchange(tasks_, {})) call(task);
  }

  void drain() override {
    do {
      for (; !ticks_.empty(); ticks_.pop_front()) ticks_.front()();
      SmallLoop::drain();
    } while (!ticks_.empty());
  }

  std::deque<Callback> ticks_;
};
