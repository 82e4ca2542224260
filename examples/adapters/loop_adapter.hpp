#pragma once

#include <loopcheck/adapter.hpp>
#include <loopcheck/loop.hpp>
#include <loopcheck/promise.hpp>

/// loopcheck's own loop.
class LoopAdapter {
 public:
  using Promise = loopcheck::PromiseWithResolver<>;

  LoopAdapter() {
    loop_.on_unhandled_rejection([](const loopcheck::Rejection& /*handled_later*/) {});
  }

  void run() { loop_.run(); }
  void post(loopcheck::Callback callback) { loop_.queue_task(std::move(callback)); }
  loopcheck::Handle set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    return loop_.set_timeout(delay, std::move(callback));
  }
  loopcheck::Handle set_interval(std::chrono::milliseconds period, loopcheck::Callback callback) {
    return loop_.set_interval(period, std::move(callback));
  }
  void restart_timer(loopcheck::Handle timer, std::chrono::milliseconds delay) {
    loop_.restart(timer, delay);
  }
  loopcheck::Handle request_frame(loopcheck::FrameCallback callback) {
    return loop_.request_frame(std::move(callback));
  }
  void cancel_frame(loopcheck::Handle frame) { loop_.cancel(frame); }
  void cancel_timer(loopcheck::Handle timer) { loop_.cancel(timer); }
  void queue_microtask(loopcheck::Callback callback) { loop_.queue_microtask(std::move(callback)); }

  Promise make_promise() { return loopcheck::make_promise(loop_); }
  void fulfill(Promise& promise) { promise.resolver.resolve(); }
  void reject(Promise& promise) { promise.resolver.reject(std::make_exception_ptr(0)); }
  void adopt(Promise& promise, Promise& source) { promise.resolver.resolve(source.promise); }
  void then(Promise& promise, const loopcheck::Reaction& reaction) {
    promise.promise.then([reaction] { reaction(false); },
                         [reaction](const std::exception_ptr& /*reason*/) { reaction(true); });
  }

  std::chrono::microseconds now() { return loop_.now(); }
  void advance(std::chrono::microseconds duration) { loop_.advance(duration); }

 private:
  loopcheck::Loop loop_{loopcheck::Clock::Virtual};
};
