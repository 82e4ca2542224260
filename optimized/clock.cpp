#include <algorithm>
#include <loopcheck/clock.hpp>
#include <stdexcept>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace loopcheck::detail {
namespace {

using std::chrono::microseconds;

/// The fewest cycles that the counter is sure to add in a microsecond, which is far below the rate
/// of any processor that has an invariant one. Any other counter may stop, and proves nothing.
std::uint64_t least_cycles_per_microsecond() {
#ifdef __x86_64__
  static const bool is_invariant = [] {
    unsigned unused = 0;
    unsigned power_features = 0;
    __get_cpuid(0x80000007, &unused, &unused, &unused, &power_features);
    return (power_features & 1U << 8) != 0;
  }();
  if (is_invariant) return 500;
#endif
  return 0;
}

}  // namespace

LoopClock::LoopClock(Clock clock) : is_virtual_(clock == Clock::Virtual) {
  if (!is_virtual_) origin_ = std::chrono::steady_clock::now();
}

microseconds LoopClock::now() const {
  if (is_virtual_) return virtual_now_;
  if (source_ != nullptr) return source_->now();
  return std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now() - origin_);
}

std::int64_t LoopClock::read_millis() {
  if (!is_the_systems()) return now().count() / 1000;
  // The counter is read first, so that a pause between the two readings only shortens the time.
  cycles_at_reading_ = cycles();
  const std::int64_t micros = now().count();
  cycles_left_ = static_cast<std::uint64_t>(999 - micros % 1000) * least_cycles_per_microsecond();
  return millis_ = micros / 1000;
}

void LoopClock::advance(microseconds duration) {
  if (!is_virtual_) throw std::logic_error("only a virtual clock can be advanced");
  virtual_now_ += std::clamp<microseconds>(
      duration, {}, std::chrono::milliseconds(kLastMillisecond) - virtual_now_);
}

void LoopClock::wait_until(microseconds time) {
  is_virtual_ ? advance(time - virtual_now_) : source_->wait_until(time);
}

}  // namespace loopcheck::detail
