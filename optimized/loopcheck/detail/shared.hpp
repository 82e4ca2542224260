#pragma once

#include <loopcheck/detail/pool.hpp>

namespace loopcheck::detail {

/// As std::shared_ptr, for one thread, and in the pool if the object fits.
template <class T>
class Shared {
 public:
  template <class... Arguments>
  explicit Shared(Pool& pool, Arguments&&... arguments) {
    if constexpr (Pool::kFits<Box>) {
      box_ = pool.make<Box>(pool, std::forward<Arguments>(arguments)...);
    } else {
      box_ = new Box(pool, std::forward<Arguments>(arguments)...);
    }
  }
  Shared(const Shared& other) noexcept : box_(other.box_) { ++box_->references; }
  Shared& operator=(const Shared&) = delete;
  ~Shared() {
    if (--box_->references != 0) return;
    if constexpr (Pool::kFits<Box>) {
      box_->pool.destroy(box_);
    } else {
      delete box_;
    }
  }

  T* operator->() const { return &box_->object; }

 private:
  struct Box {
    template <class... Arguments>
    explicit Box(Pool& owner, Arguments&&... arguments)
        : pool(owner), object{std::forward<Arguments>(arguments)...} {}

    Pool& pool;
    std::size_t references = 1;
    T object;
  };

  Box* box_;
};

}  // namespace loopcheck::detail
