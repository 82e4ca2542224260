#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace loopcheck::detail {

/// A small callback, stored in place. Its owner says when it is made and destroyed.
class InlineCallback {
 public:
  static constexpr std::size_t kSize = 16;

  /// Whether an argument of this type can be stored, and without a throw.
  template <class F>
  static constexpr bool kTakes =
      sizeof(std::decay_t<F>) <= kSize && alignof(std::decay_t<F>) <= alignof(void*) &&
      std::is_nothrow_constructible_v<std::decay_t<F>, F>;

  template <class F>
  void emplace(F&& callback) noexcept {
    new (storage_.data()) std::decay_t<F>(std::forward<F>(callback));
    operations_ = &kOperationsOf<std::decay_t<F>>;
  }
  void call() { operations_->call(storage_.data()); }
  void destroy() noexcept {
    if (operations_->destroy != nullptr) operations_->destroy(storage_.data());
  }

 private:
  struct Operations {
    void (*call)(void*);
    void (*destroy)(void*);
  };

  template <class Callback>
  static void call_as(void* stored) {
    (*std::launder(static_cast<Callback*>(stored)))();
  }
  template <class Callback>
  static void destroy_as(void* stored) {
    std::destroy_at(std::launder(static_cast<Callback*>(stored)));
  }
  template <class Callback>
  static constexpr Operations kOperationsOf{
      call_as<Callback>,
      std::is_trivially_destructible_v<Callback> ? nullptr : destroy_as<Callback>};

  const Operations* operations_;
  alignas(void*) std::array<std::byte, kSize> storage_;
};

}  // namespace loopcheck::detail
