#include <loopcheck/loop_base.hpp>

namespace loopcheck {

LoopBase::LoopBase(const detail::LoopClock& clock)
    : clock_(clock), context_(new detail::Context), tasks_(context_->pool) {
  context_->tracker = this;
}

// A callback's destructor may add work of either kind.
bool LoopBase::drop_all_work() {
  context_->move_to_this_thread();
  context_->inbox->close();
  bool dropped = false;
  while (tasks_.drop_all() || context_->drop_all()) dropped = true;
  return dropped;
}

}  // namespace loopcheck
