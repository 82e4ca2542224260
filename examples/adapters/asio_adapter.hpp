#pragma once

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "microtasks.hpp"

class AsioAdapter {
 public:
  struct Timer {
    asio::steady_timer timer;
    /// Asio cannot take back a handler that it has already queued.
    bool cancelled = false;
  };

  void run() {
    microtasks_.drain();
    context_.run();
  }

  void post(loopcheck::Callback callback) {
    asio::post(context_, [this, task = std::move(callback)] { call(task); });
  }

  std::shared_ptr<Timer> set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    auto entry = std::make_shared<Timer>(Timer{asio::steady_timer(context_, delay)});
    entry->timer.async_wait([this, entry, task = std::move(callback)](std::error_code /*aborted*/) {
      if (!entry->cancelled) call(task);
    });
    return entry;
  }

  void cancel_timer(const std::shared_ptr<Timer>& entry) {
    entry->cancelled = true;
    entry->timer.cancel();
  }

  void queue_microtask(loopcheck::Callback callback) { microtasks_.push(std::move(callback)); }

 private:
  void call(const loopcheck::Callback& callback) {
    callback();
    microtasks_.drain();
  }

  asio::io_context context_{1};
  Microtasks microtasks_;
};
