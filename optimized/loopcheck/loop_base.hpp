#pragma once

#include <chrono>
#include <loopcheck/clock.hpp>
#include <loopcheck/detail/context.hpp>
#include <loopcheck/detail/tasks.hpp>

namespace loopcheck {

/// A promise that was rejected with no handler.
struct Rejection {
  std::exception_ptr error;
  std::uint32_t tag;
};

using RejectionHandler = std::function<void(const Rejection&)>;

/// What every kind of loop has: a clock, microtasks and promises. A loop, its handles and its
/// promises belong to one thread.
class LoopBase : detail::RejectionTracker {
 public:
  LoopBase(const LoopBase&) = delete;
  LoopBase& operator=(const LoopBase&) = delete;

  /// The time since the loop was made, or that of its TimeSource.
  std::chrono::microseconds now() const { return clock_.now(); }
  /// Moves a virtual clock on, and runs nothing. Throws std::logic_error on any other clock.
  void advance(std::chrono::microseconds duration) { clock_.advance(duration); }

  template <class F>
  void queue_microtask(F&& callback) {
    context_->microtasks.push(detail::make_job(context_->pool, std::forward<F>(callback)));
  }

  void on_unhandled_rejection(RejectionHandler handler) { on_unhandled_ = std::move(handler); }
  detail::Context& context() { return *context_; }

 protected:
  explicit LoopBase(const detail::LoopClock& clock);
  ~LoopBase() = default;

  /// Frees all work without running it. A loop's destructor calls this while its lists exist.
  bool drop_all_work();

  struct Abandon {
    void operator()(detail::Context* context) const { context->abandon(); }
  };

  detail::LoopClock clock_;
  const std::unique_ptr<detail::Context, Abandon> context_;
  detail::TaskTable tasks_;
  RejectionHandler on_unhandled_;
};

}  // namespace loopcheck
