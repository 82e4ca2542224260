#include <atomic>
#include <loopcheck/detail/tasks.hpp>

namespace loopcheck::detail {
namespace {

std::atomic<std::uint32_t> tables_made = 0;

}  // namespace

// The serial number is never 0, which a default handle has.
TaskTable::TaskTable(Pool& pool)
    : pool_(pool), serial_(2 * tables_made.fetch_add(1, std::memory_order_relaxed) + 1) {}

void TaskTable::add_group() {
  const auto group = static_cast<std::uint32_t>(free_bits_.size());
  const std::uint32_t first = group * kGroupSize;
  if (first / kChunkSize == chunks_.size())
    chunks_.push_back(std::make_unique_for_overwrite<Task[]>(kChunkSize));
  states_.resize(first + kGroupSize);
  flags_.resize(first + kGroupSize);
  roomy_groups_.push_back(0);
  free_bits_.push_back(~std::uint64_t{0});
  roomy_groups_[groups_with_room_++] = group;
}

bool TaskTable::drop_all() {
  bool dropped = false;
  for (std::uint32_t index = 0; index < flags_.size(); ++index) {
    if (!flags_[index].is_used) continue;
    dropped = true;
    at(index).unlink();
    states_[index].stamp += states_[index].in_wheel() ? 1 : 0;
    retire(index);
  }
  return dropped;
}

}  // namespace loopcheck::detail
