#include <loopcheck/loop_base.hpp>
#include <stdexcept>

namespace loopcheck {

LoopBase::LoopBase(Clock clock)
    : clock_(clock), engine_(new detail::Engine), tasks_(engine_->pool) {
  engine_->tracker = this;
  if (clock == Clock::Real) origin_ = std::chrono::steady_clock::now();
}

void LoopBase::advance_virtual_clock(std::chrono::microseconds duration) {
  if (clock_ != Clock::Virtual) throw std::logic_error("only a virtual clock can be advanced");
  virtual_now_ += std::clamp<std::chrono::microseconds>(
      duration, {}, std::chrono::milliseconds(kLastMillisecond) - virtual_now_);
}

// A callback's destructor may add work of either kind.
bool LoopBase::drop_all_work() {
  bool dropped = false;
  while (tasks_.drop_all() || engine_->drop_all()) dropped = true;
  return dropped;
}

}  // namespace loopcheck
