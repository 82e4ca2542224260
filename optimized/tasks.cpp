#include <atomic>
#include <loopcheck/detail/tasks.hpp>

namespace loopcheck::detail {
namespace {

std::atomic<std::uint32_t> tables_made = 0;

}  // namespace

// The serial number leaves kPlain clear, and is never 0, which a default handle has.
TaskTable::TaskTable(Pool& pool)
    : pool_(pool), serial_(4 * tables_made.fetch_add(1, std::memory_order_relaxed) + 2) {}

void TaskTable::add_group() {
  const auto group = static_cast<std::uint32_t>(free_bits_.size());
  const std::uint32_t first = group * kGroupSize;
  if (first / kChunkSize == chunks_.size())
    chunks_.push_back(std::make_unique_for_overwrite<Task[]>(kChunkSize));
  for (std::uint32_t index = first; index < first + kGroupSize; ++index) {
    Task& task = at(index);
    task.ahead = nullptr;
    task.act = nullptr;
    task.index = index;
    task.generation = 0;
  }
  roomy_groups_.push_back(0);
  free_bits_.push_back(~std::uint64_t{0});
  roomy_groups_[groups_with_room_++] = group;
}

bool TaskTable::drop_all() {
  bool dropped = false;
  for (std::uint32_t index = 0; index < free_bits_.size() * kGroupSize; ++index) {
    Task& task = at(index);
    if (task.act == nullptr) continue;
    dropped = true;
    task.unlink();
    retire(task);
  }
  return dropped;
}

}  // namespace loopcheck::detail
