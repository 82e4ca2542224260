#pragma once

#include <ev.h>

#include <list>
#include <loopcheck/adapter.hpp>

class LibevAdapter {
 public:
  struct Timer {
    ev_timer watcher;
    loopcheck::Callback callback;
  };

  static loopcheck::Contract contract() {
    return {// ev(3), ev_timer: earlier time-out values go first. It orders no equal ones.
            .unordered_ties = true,
            // A task is a zero timer here, and so a tie.
            .unordered_tasks = true,
            // ev(3), "The special problem of time updates".
            .cached_clock = true};
  }

  void run() { ev_run(loop_.get(), 0); }
  void post(loopcheck::Callback callback) { start({}, {}, std::move(callback)); }
  Timer* set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    return start(delay, {}, std::move(callback));
  }
  Timer* set_interval(std::chrono::milliseconds period, loopcheck::Callback callback) {
    return start(period, period, std::move(callback));
  }
  void cancel_timer(Timer* timer) { ev_timer_stop(loop_.get(), &timer->watcher); }

 private:
  using Seconds = std::chrono::duration<double>;

  static void fire(struct ev_loop* /*loop*/, ev_timer* watcher, int /*events*/) {
    static_cast<Timer*>(watcher->data)->callback();
  }

  Timer* start(Seconds delay, Seconds period, loopcheck::Callback callback) {
    Timer& timer = timers_.emplace_back(Timer{{}, std::move(callback)});
    ev_timer_init(&timer.watcher, fire, delay.count(), period.count());
    timer.watcher.data = &timer;
    ev_timer_start(loop_.get(), &timer.watcher);
    return &timer;
  }

  std::list<Timer> timers_;
  std::unique_ptr<struct ev_loop, decltype(&ev_loop_destroy)> loop_{ev_loop_new(EVFLAG_AUTO),
                                                                    ev_loop_destroy};
};
