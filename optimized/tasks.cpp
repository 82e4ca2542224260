#include <atomic>
#include <loopcheck/detail/tasks.hpp>

namespace loopcheck::detail {
namespace {

std::atomic<std::uint32_t> tables_made = 0;

}  // namespace

// The serial number is odd, so that a default handle matches no table.
TaskTable::TaskTable(Pool& pool)
    : pool_(pool), serial_(2 * tables_made.fetch_add(1, std::memory_order_relaxed) + 1) {}

Task& TaskTable::add_task() {
  if (size_ % kChunkSize == 0)
    chunks_.push_back(std::make_unique_for_overwrite<Task[]>(kChunkSize));
  Task& task = at(size_);
  task.index = size_++;
  task.generation = 0;
  return task;
}

bool TaskTable::drop_all() {
  bool dropped = false;
  for (std::uint32_t index = 0; index < size_; ++index) {
    Task& task = at(index);
    if (task.act == nullptr) continue;
    dropped = true;
    task.unlink();
    retire(task);
  }
  return dropped;
}

}  // namespace loopcheck::detail
