#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <loopcheck/detail/pool.hpp>
#include <loopcheck/detail/wheel.hpp>
#include <type_traits>

namespace loopcheck {

/// Names a timer, task or frame callback. Once that is over the handle is stale, and so is a
/// default one or one from another loop: using it is safe and does nothing.
struct Handle {
  std::uint32_t loop = 0;
  std::uint32_t index = 0;
  std::uint32_t generation = 0;

  bool operator==(const Handle&) const = default;
};

namespace detail {

/// Cancellable work in one cache line. A callback too large for it goes into a pool block.
struct alignas(64) Task : WheelEntry {
  enum class Action : std::uint8_t { Call, Destroy };
  static constexpr std::size_t kInlineSize = 16;

  /// Null while the task is free.
  void (*act)(Task&, Action);
  std::uint32_t index;
  std::uint32_t generation;
  alignas(void*) std::array<std::byte, kInlineSize> storage;
};

static_assert(sizeof(Task) == 64);

/// Owns the tasks. They never move, and a slot is only ever reused for another task, so a handle
/// can be checked against its generation.
class TaskTable {
 public:
  explicit TaskTable(Pool& pool);

  /// The task starts out in no list.
  template <class F>
  Task& make(F&& callback) {
    using Callback = std::decay_t<F>;
    constexpr bool kIsInline = sizeof(Callback) <= Task::kInlineSize &&
                               alignof(Callback) <= alignof(void*) &&
                               std::is_nothrow_constructible_v<Callback, F>;
    if constexpr (kIsInline) {
      Task& task = take_free_task();
      new (task.storage.data()) Callback(std::forward<F>(callback));
      task.act = [](Task& self, Action action) {
        Callback& stored = *std::launder(reinterpret_cast<Callback*>(self.storage.data()));
        if (action == Action::Call) {
          stored();
        } else {
          std::destroy_at(&stored);
        }
      };
      return task;
    } else {
      const auto destroy = [&pool = pool_](Callback* boxed) { pool.destroy(boxed); };
      std::unique_ptr<Callback, std::decay_t<decltype(destroy)>> box(
          pool_.make<Callback>(std::forward<F>(callback)), destroy);
      return make([boxed = std::move(box)] { (*boxed)(); });
    }
  }

  /// A task is plain if its callback has no destructor.
  Handle handle_of(const Task& task, bool plain = false) const {
    return {serial_ | (plain ? kPlain : 0), task.index, task.generation};
  }

  bool is_plain(Handle handle) const { return handle.loop == (serial_ | kPlain); }
  /// Where the task is, or was.
  Task& slot_of(Handle handle) { return at(handle.index); }

  Task* find(Handle handle) {
    if ((handle.loop & ~kPlain) != serial_) return nullptr;
    Task& task = slot_of(handle);
    return task.generation == handle.generation ? &task : nullptr;
  }

  /// Returns false if the task was retired while it ran; it is then freed.
  bool call(Task& task) {
    const std::uint32_t generation = task.generation;
    running_ = &task;
    const AtExit finish([&] {
      running_ = nullptr;
      if (task.generation != generation) release(task);
    });
    task.act(task, Action::Call);
    return task.generation == generation;
  }

  /// Makes the task's handle stale, and frees it once it is not running. It has to be in no list.
  void retire(Task& task) {
    ++task.generation;
    if (&task != running_) release(task);
  }

  /// Unlinks and retires every task. Returns whether there was one.
  bool drop_all();

 private:
  static constexpr std::uint32_t kChunkSize = 256;
  static constexpr std::uint32_t kGroupSize = 64;
  /// A bit of Handle::loop. As a field of its own it would make handles slower to copy.
  static constexpr std::uint32_t kPlain = 1;

  using Action = Task::Action;

  Task& take_free_task() {
    Task& task = spare_ != nullptr ? *std::exchange(spare_, nullptr) : take_from_group();
    task.deadline = 0;
    task.reset();
    return task;
  }

  Task& take_from_group() {
    if (groups_with_room_ == 0) [[unlikely]]
      add_group();
    const std::uint32_t group = roomy_groups_[groups_with_room_ - 1];
    std::uint64_t& free = free_bits_[group];
    Task& task = at(group * kGroupSize + static_cast<std::uint32_t>(std::countr_zero(free)));
    free &= free - 1;
    if (free == 0) --groups_with_room_;
    return task;
  }

  Task& at(std::uint32_t index) { return chunks_[index / kChunkSize][index % kChunkSize]; }
  void add_group();

  void release(Task& task) {
    std::exchange(task.act, nullptr)(task, Action::Destroy);
    if (spare_ == nullptr) {
      spare_ = &task;
      return;
    }
    const std::uint32_t group = task.index / kGroupSize;
    if (free_bits_[group] == 0) roomy_groups_[groups_with_room_++] = group;
    free_bits_[group] |= std::uint64_t{1} << (task.index % kGroupSize);
  }

  Pool& pool_;
  std::uint32_t serial_;
  std::vector<std::unique_ptr<Task[]>> chunks_;
  /// A bit for each free task. A free list would hand them out in the order they fired, which costs
  /// a cache miss for each timer, when it is set and again at each cascade.
  std::vector<std::uint64_t> free_bits_;
  /// A stack of the groups that have a free task. It has room for all, so freeing cannot fail.
  std::vector<std::uint32_t> roomy_groups_;
  std::uint32_t groups_with_room_ = 0;
  /// A task that is still in the cache, for the cancel that is followed by a set.
  Task* spare_ = nullptr;
  Task* running_ = nullptr;
};

}  // namespace detail
}  // namespace loopcheck
