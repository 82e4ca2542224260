#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

// Lets AddressSanitizer see a use after free inside the pool.
#ifdef LOOPCHECK_POISON_POOLS
#include <sanitizer/asan_interface.h>
#define LOOPCHECK_POISON(block, size) ASAN_POISON_MEMORY_REGION(block, size)
#define LOOPCHECK_UNPOISON(block, size) ASAN_UNPOISON_MEMORY_REGION(block, size)
#else
#define LOOPCHECK_POISON(block, size)
#define LOOPCHECK_UNPOISON(block, size)
#endif

namespace loopcheck::detail {

/// Calls a function when the scope is left, by a throw or otherwise.
template <class F>
class AtExit {
 public:
  explicit AtExit(F action) : action_(std::move(action)) {}
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() { action_(); }

 private:
  F action_;
};

/// Small objects in blocks that are reused, with a free list per size. Memory goes back to the
/// system when the pool is destroyed.
class Pool {
 public:
  /// Room for a small coroutine's frame.
  static constexpr std::size_t kLargestBlock = 512;

  template <class T>
  static constexpr bool kFits =
      sizeof(T) <= kLargestBlock && alignof(T) <= alignof(std::max_align_t);

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(kFits<T>, "This callback is too large to store: capture a pointer to its state");
    void* block = take(grains_for(sizeof(T)));
    try {
      return new (block) T(std::forward<Arguments>(arguments)...);
    } catch (...) {
      give_back(block, grains_for(sizeof(T)));
      throw;
    }
  }

  template <class T>
  void destroy(T* object) noexcept {
    std::destroy_at(object);
    give_back(object, grains_for(sizeof(T)));
  }

  /// For a size that is not a constant. It may be larger than any block.
  void* allocate(std::size_t size) {
    return size <= kLargestBlock ? take(grains_for(size)) : ::operator new(size);
  }
  void deallocate(void* block, std::size_t size) noexcept {
    size <= kLargestBlock ? give_back(block, grains_for(size)) : ::operator delete(block);
  }

 private:
  static constexpr std::size_t kGrain = 16;
  static constexpr std::size_t kSlabSize = 8192;

  struct FreeBlock {
    FreeBlock* next;
  };

  static constexpr std::size_t grains_for(std::size_t size) { return (size + kGrain - 1) / kGrain; }

  void* take(std::size_t grains) {
    FreeBlock* block = free_[grains];
    if (block == nullptr) [[unlikely]]
      return carve(grains * kGrain);
    LOOPCHECK_UNPOISON(block, grains * kGrain);
    free_[grains] = block->next;
    return block;
  }

  void give_back(void* block, std::size_t grains) noexcept {
    free_[grains] = new (block) FreeBlock{free_[grains]};
    LOOPCHECK_POISON(block, grains * kGrain);
  }

  void* carve(std::size_t size) {
    if (size > unused_) {
      slabs_.push_back(std::make_unique_for_overwrite<std::byte[]>(kSlabSize));
      unused_ = kSlabSize;
    }
    unused_ -= size;
    return slabs_.back().get() + (kSlabSize - unused_ - size);
  }

  std::array<FreeBlock*, kLargestBlock / kGrain + 1> free_{};
  std::vector<std::unique_ptr<std::byte[]>> slabs_;
  std::size_t unused_ = 0;
};

}  // namespace loopcheck::detail
