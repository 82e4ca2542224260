#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <loopcheck/detail/callback.hpp>
#include <loopcheck/detail/list.hpp>
#include <loopcheck/detail/pool.hpp>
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

/// Cancellable work. A callback too large for it goes into a pool block.
struct Task : Link {
  InlineCallback callback;
  std::uint32_t index;
};

/// All that a restart needs of a timer. It is kept apart from the task, so that many fit the cache.
struct TaskState {
  bool in_wheel() const { return stamp % 2 == 1; }

  std::uint32_t generation = 0;
  /// Odd while the task is in the wheel, where its ticket has the same.
  std::uint32_t stamp = 0;
};

struct TaskFlags {
  bool is_used : 1 = false;
  bool is_frame : 1 = false;
  /// It does not keep the loop alive.
  bool is_background : 1 = false;
  bool has_destructor : 1 = false;
};

/// Owns the tasks. They never move, and a slot is only ever reused for another task, so a handle
/// can be checked against its generation.
class TaskTable {
 public:
  explicit TaskTable(Pool& pool);

  /// The task starts out in no list.
  template <class F>
  Task& make(F&& callback) {
    using Callback = std::decay_t<F>;
    if constexpr (InlineCallback::kTakes<F>) {
      const std::uint32_t index =
          spare_ != kNone ? std::exchange(spare_, kNone) : take_from_group();
      ++foreground_count_;
      flags_[index] = {.is_used = true,
                       .has_destructor = !std::is_trivially_destructible_v<Callback>};
      Task& task = at(index);
      task.reset();
      task.callback.emplace(std::forward<F>(callback));
      task.index = index;
      return task;
    } else {
      const auto destroy = [&pool = pool_](Callback* boxed) { pool.destroy(boxed); };
      std::unique_ptr<Callback, std::decay_t<decltype(destroy)>> box(
          pool_.make<Callback>(std::forward<F>(callback)), destroy);
      return make([boxed = std::move(box)] { (*boxed)(); });
    }
  }

  Task& at(std::uint32_t index) { return chunks_[index / kChunkSize][index % kChunkSize]; }
  /// These references last until a task is made.
  TaskState& state(std::uint32_t index) { return states_[index]; }
  TaskFlags& flags(std::uint32_t index) { return flags_[index]; }
  void prefetch(std::uint32_t index) {
    for (const void* part : std::initializer_list<const void*>{&states_[index], &flags_[index],
                                                               &at(index), &at(index).index})
      __builtin_prefetch(part, 1);
  }
  Handle handle_of(std::uint32_t index) const {
    return {serial_, index, states_[index].generation};
  }
  bool is_current(Handle handle) const {
    return handle.loop == serial_ && states_[handle.index].generation == handle.generation;
  }
  Task* find(Handle handle) { return is_current(handle) ? &at(handle.index) : nullptr; }

  bool keep_loop_alive() const { return foreground_count_ > 0; }
  void set_background(std::uint32_t index, bool is_background) {
    foreground_count_ +=
        static_cast<int>(flags_[index].is_background) - static_cast<int>(is_background);
    flags_[index].is_background = is_background;
  }

  /// Returns false if the task was retired while it ran; it is then freed.
  bool call(Task& task) {
    running_ = task.index;
    const AtExit finish([&] {
      if (std::exchange(running_, kNone) == kNone) release(task.index);
    });
    task.callback.call();
    return running_ != kNone;
  }

  /// Makes the task's handle stale, and frees it once it is not running. It has to be in no list.
  void retire(std::uint32_t index) {
    ++states_[index].generation;
    foreground_count_ -= flags_[index].is_background ? 0 : 1;
    if (index == running_) {
      running_ = kNone;
    } else {
      release(index);
    }
  }

  /// Unlinks and retires every task. Returns whether there was one.
  bool drop_all();

 private:
  static constexpr std::uint32_t kChunkSize = 256;
  static constexpr std::uint32_t kGroupSize = 64;
  static constexpr std::uint32_t kNone = UINT32_MAX;

  std::uint32_t take_from_group() {
    if (groups_with_room_ == 0) [[unlikely]]
      add_group();
    const std::uint32_t group = roomy_groups_[groups_with_room_ - 1];
    std::uint64_t& free = free_bits_[group];
    const std::uint32_t index =
        group * kGroupSize + static_cast<std::uint32_t>(std::countr_zero(free));
    free &= free - 1;
    if (free == 0) --groups_with_room_;
    return index;
  }

  void add_group();

  void release(std::uint32_t index) {
    if (std::exchange(flags_[index], {}).has_destructor) at(index).callback.destroy();
    if (spare_ == kNone) {
      spare_ = index;
      return;
    }
    const std::uint32_t group = index / kGroupSize;
    if (free_bits_[group] == 0) roomy_groups_[groups_with_room_++] = group;
    free_bits_[group] |= std::uint64_t{1} << (index % kGroupSize);
  }

  Pool& pool_;
  std::uint32_t serial_;
  std::vector<std::unique_ptr<Task[]>> chunks_;
  std::vector<TaskState> states_;
  std::vector<TaskFlags> flags_;
  /// A bit for each free task. A free list would hand them out in the order they fired, which costs
  /// a cache miss for each timer that is set.
  std::vector<std::uint64_t> free_bits_;
  /// A stack of the groups that have a free task. It has room for all, so freeing cannot fail.
  std::vector<std::uint32_t> roomy_groups_;
  std::uint32_t groups_with_room_ = 0;
  std::int32_t foreground_count_ = 0;
  /// A task that is still in the cache, for the cancel that is followed by a set.
  std::uint32_t spare_ = kNone;
  /// The task whose callback is running, unless that has been retired.
  std::uint32_t running_ = kNone;
};

}  // namespace detail
}  // namespace loopcheck
