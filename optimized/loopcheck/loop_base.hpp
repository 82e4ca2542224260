#pragma once

#include <chrono>
#include <loopcheck/detail/engine.hpp>
#include <loopcheck/detail/tasks.hpp>

namespace loopcheck {

/// A virtual clock stands still while code runs, and jumps when the loop is idle.
enum class Clock : std::uint8_t { Real, Virtual };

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

  /// The time since the loop was made.
  std::chrono::microseconds now() const {
    if (clock_ == Clock::Virtual) return virtual_now_;
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                 origin_);
  }

  template <class F>
  void queue_microtask(F&& callback) {
    engine_->microtasks.push(detail::make_job(engine_->pool, std::forward<F>(callback)));
  }

  void on_unhandled_rejection(RejectionHandler handler) { on_unhandled_ = std::move(handler); }
  detail::Engine& engine() { return *engine_; }

 protected:
  /// The end of time, in milliseconds. Deadlines and the virtual clock saturate here.
  static constexpr std::int64_t kLastMillisecond = INT64_MAX / 2000;

  explicit LoopBase(Clock clock);
  ~LoopBase() = default;

  std::int64_t now_in_millis() const { return now().count() / 1000; }
  /// Throws std::logic_error on a real clock.
  void advance_virtual_clock(std::chrono::microseconds duration);
  /// Frees all work without running it. A loop's destructor calls this while its lists exist.
  bool drop_all_work();

  struct Abandon {
    void operator()(detail::Engine* engine) const { engine->abandon(); }
  };

  const Clock clock_;
  const std::unique_ptr<detail::Engine, Abandon> engine_;
  detail::TaskTable tasks_;
  RejectionHandler on_unhandled_;

 private:
  std::chrono::steady_clock::time_point origin_;
  std::chrono::microseconds virtual_now_{0};
};

}  // namespace loopcheck
