#pragma once

#include <uv.h>

#include <list>
#include <utility>

#include "microtasks.hpp"

template <Drain When>
class LibuvAdapter {
 public:
  struct Timer {
    uv_timer_t handle;
    loopcheck::Callback callback;
  };

  LibuvAdapter() {
    uv_loop_init(&loop_);
    loop_.data = this;
    uv_idle_init(&loop_, &idle_);
  }
  LibuvAdapter(const LibuvAdapter&) = delete;
  LibuvAdapter& operator=(const LibuvAdapter&) = delete;
  ~LibuvAdapter() {
    uv_walk(
        &loop_, [](uv_handle_t* handle, void* /*unused*/) { uv_close(handle, nullptr); }, nullptr);
    uv_run(&loop_, UV_RUN_DEFAULT);
    uv_loop_close(&loop_);
  }

  void run() {
    microtasks_.drain();
    do {
      uv_run(&loop_, UV_RUN_ONCE);
      microtasks_.drain();
    } while (uv_loop_alive(&loop_) != 0);
  }

  // libuv has no task queue. An active idle handle is called on each turn.
  void post(loopcheck::Callback callback) {
    tasks_.push_back(std::move(callback));
    uv_idle_start(&idle_, [](uv_idle_t* idle) {
      auto& self = *static_cast<LibuvAdapter*>(idle->loop->data);
      uv_idle_stop(idle);
      for (const loopcheck::Callback& task : std::exchange(self.tasks_, {})) self.call(task);
    });
  }

  Timer* set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    Timer& timer = timers_.emplace_back(Timer{{}, std::move(callback)});
    uv_timer_init(&loop_, &timer.handle);
    timer.handle.data = &timer;
    // Without this, a timer that is set after slow work counts from before that work.
    uv_update_time(&loop_);
    uv_timer_start(
        &timer.handle,
        [](uv_timer_t* handle) {
          static_cast<LibuvAdapter*>(handle->loop->data)
              ->call(static_cast<Timer*>(handle->data)->callback);
        },
        static_cast<std::uint64_t>(delay.count()), 0);
    return &timer;
  }

  void cancel_timer(Timer* timer) { uv_timer_stop(&timer->handle); }
  void queue_microtask(loopcheck::Callback callback) { microtasks_.push(std::move(callback)); }

 private:
  void call(const loopcheck::Callback& callback) {
    callback();
    if (When == Drain::AfterEachCallback) microtasks_.drain();
  }

  uv_loop_t loop_{};
  uv_idle_t idle_{};
  std::deque<loopcheck::Callback> tasks_;
  std::list<Timer> timers_;
  Microtasks microtasks_;
};
