#pragma once

#include <algorithm>
#include <array>
#include <loopcheck/detail/tasks.hpp>

namespace loopcheck::detail {

/// Cancels that have been asked for and not yet carried out.
///
/// Among many timers a cancel waits for memory twice: for the task, and then for its neighbours in
/// the list. Holding each one back while those are fetched lets the waits of a burst overlap.
/// Only a task with no destructor may be held back, so that the delay cannot be seen.
class Cancellations {
 public:
  bool holds(Handle handle) const {
    return std::count(ring_.begin(), ring_.begin() + held(), handle) > 0;
  }

  /// Requires a plain handle of `tasks`.
  template <class CarryOut>
  void add(Handle handle, TaskTable& tasks, CarryOut carry_out) {
    __builtin_prefetch(&tasks.slot_of(handle), 1);
    if (added_ >= kSize / 2) {
      const Task& halfway = tasks.slot_of(ring_[(added_ - kSize / 2) % kSize]);
      __builtin_prefetch(halfway.previous, 1);
      __builtin_prefetch(halfway.next, 1);
    }
    if (added_ >= kSize) carry_out(ring_[added_ % kSize]);
    ring_[added_++ % kSize] = handle;
  }

  template <class CarryOut>
  void finish(CarryOut carry_out) {
    if (added_ == 0) return;
    std::for_each(ring_.begin(), ring_.begin() + held(), carry_out);
    added_ = 0;
  }

 private:
  static constexpr std::size_t kSize = 16;

  std::size_t held() const { return std::min(added_, kSize); }

  std::array<Handle, kSize> ring_;
  std::size_t added_ = 0;
};

}  // namespace loopcheck::detail
