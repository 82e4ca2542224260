#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace loopcheck {

/// A virtual clock stands still while code runs, and jumps when the loop is idle.
enum class Clock : std::uint8_t { Real, Virtual };

/// Stands in for the real clock. Time may pass at any moment, without the loop being told.
class TimeSource {
 public:
  /// Never negative, and never less than before.
  virtual std::chrono::microseconds now() = 0;
  /// Called when the loop has nothing to do before then. It may return early or late.
  virtual void wait_until(std::chrono::microseconds time) = 0;

 protected:
  ~TimeSource() = default;
};

namespace detail {

/// A loop's view of time, whichever clock is behind it.
class LoopClock {
 public:
  /// The end of time. Deadlines and the virtual clock saturate here.
  static constexpr std::int64_t kLastMillisecond = INT64_MAX / 2000;

  explicit LoopClock(Clock clock);
  explicit LoopClock(TimeSource& source) : source_(&source) {}

  bool is_the_systems() const { return source_ == nullptr && !is_virtual_; }
  std::chrono::microseconds now() const;

  /// Equals now() in whole milliseconds, rounded down.
  ///
  /// Order needs this for every timer that is started, and reading the system's clock costs more
  /// than all the rest. The processor's cycle counter is cheaper, and enough to prove that the
  /// millisecond of the last reading is not over.
  std::int64_t millis() {
    return cycles_left_ != 0 && cycles() - cycles_at_reading_ < cycles_left_ ? millis_
                                                                             : read_millis();
  }
  /// A real clock is somewhere inside its millisecond, so that one does not count towards a delay.
  /// Nothing once time has ended.
  std::optional<std::int64_t> deadline_after(std::int64_t delay) {
    const std::int64_t start = millis() + (is_virtual_ ? 0 : 1);
    if (start >= kLastMillisecond) return std::nullopt;
    return delay < kLastMillisecond - start ? start + delay : kLastMillisecond;
  }

  /// Throws std::logic_error unless the clock is virtual.
  void advance(std::chrono::microseconds duration);
  /// Requires a clock other than the system's, for which the loop has to be able to wake up.
  void wait_until(std::chrono::microseconds time);

 private:
  static std::uint64_t cycles() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }
  std::int64_t read_millis();

  std::uint64_t cycles_at_reading_ = 0;
  std::uint64_t cycles_left_ = 0;
  std::int64_t millis_ = 0;
  bool is_virtual_ = false;
  TimeSource* source_ = nullptr;
  std::chrono::steady_clock::time_point origin_;
  std::chrono::microseconds virtual_now_{0};
};

}  // namespace detail
}  // namespace loopcheck
