#include <loopcheck/loop_base.hpp>

namespace loopcheck {

LoopBase::LoopBase(const detail::LoopClock& clock)
    : clock_(clock), engine_(new detail::Engine), tasks_(engine_->pool) {
  engine_->tracker = this;
}

// A callback's destructor may add work of either kind.
bool LoopBase::drop_all_work() {
  engine_->move_to_this_thread();
  engine_->inbox->close();
  bool dropped = false;
  while (tasks_.drop_all() || engine_->drop_all()) dropped = true;
  return dropped;
}

}  // namespace loopcheck
