#pragma once

#include <loopcheck/clock.hpp>

namespace loopcheck {

/// A real clock under a test's control. The loop is not told when it moves.
class ScriptedClock final : public TimeSource {
 public:
  std::chrono::microseconds now() override { return time; }
  void wait_until(std::chrono::microseconds until) override {
    if (until > time)
      time = (until + wake_period - std::chrono::microseconds(1)) / wake_period * wake_period;
  }

  std::chrono::microseconds time{0};
  /// A wait ends late, at the next multiple of this.
  std::chrono::microseconds wake_period{1};
};

}  // namespace loopcheck
