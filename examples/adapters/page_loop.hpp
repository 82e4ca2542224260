#pragma once

#include <set>

#include "small_loop.hpp"

/// The small loop with what HTML adds: the nesting clamp, frames, and reports of rejections.
class PageLoop : public SmallLoop {
 public:
  static loopcheck::Contract contract() { return {.profile = loopcheck::Contract::Browser}; }

  int request_frame(loopcheck::FrameCallback callback) {
    frame_callbacks_[++frame_requests_] = std::move(callback);
    if (!std::exchange(frame_is_due_, true)) {
      set_timer(Millis(16), [this] {
        frame_is_due_ = false;
        level_ = 0;
        render(now_);
      });
    }
    return frame_requests_;
  }
  virtual void cancel_frame(int frame) { frame_callbacks_.erase(frame); }

  void on_unhandled_rejection(Promise* promise, Callback report) {
    unhandled_[promise] = std::move(report);
  }
  void on_rejection_handled(Promise* promise, Callback report) {
    handled_[promise] = std::move(report);
  }

  void then(Promise* promise, loopcheck::Reaction reaction) override {
    if (reported_.erase(promise) == 1) post(handled_.at(promise));
    SmallLoop::then(promise, std::move(reaction));
  }

 protected:
  virtual void render(Micros time) {
    for (const int last = frame_requests_; has_frame_callback_up_to(last);)
      run_frame_callback(time);
  }
  bool has_frame_callback_up_to(int last) const {
    return !frame_callbacks_.empty() && frame_callbacks_.begin()->first <= last;
  }
  void run_frame_callback(Micros time) {
    call([&] { frame_callbacks_.extract(frame_callbacks_.begin()).mapped()(time); });
  }

  virtual Millis clamped(Millis delay) const {
    return level_ > 5 ? std::max(delay, Millis(4)) : delay;
  }
  void start(const Timer& timer, Millis delay) override {
    levels_[timer.get()] = level_ + 1;
    SmallLoop::start(timer, clamped(delay));
  }
  void fire(const Timer& timer) override {
    level_ = levels_.at(timer.get());
    SmallLoop::fire(timer);
    level_ = 0;
  }

  void drain() override {
    const int level = std::exchange(level_, 0);
    SmallLoop::drain();
    level_ = level;
    for (Promise* promise : std::exchange(rejected_, {})) {
      if (!promise->is_handled) post([=, this] { notify(promise); });
    }
  }
  void settle(Promise& promise, bool rejected) override {
    if (rejected) rejected_.push_back(&promise);
    SmallLoop::settle(promise, rejected);
  }
  virtual void notify(Promise* promise) {
    if (promise->is_handled) return;
    unhandled_.at(promise)();
    if (!promise->is_handled) reported_.insert(promise);
  }

  std::map<Promise*, Callback> unhandled_;

 private:
  std::map<int, loopcheck::FrameCallback> frame_callbacks_;
  int frame_requests_ = 0;
  bool frame_is_due_ = false;
  std::map<TimerState*, int> levels_;
  int level_ = 0;
  std::vector<Promise*> rejected_;
  std::set<Promise*> reported_;
  std::map<Promise*, Callback> handled_;
};
