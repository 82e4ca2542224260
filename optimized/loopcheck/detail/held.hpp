#pragma once

#include <loopcheck/detail/shared.hpp>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <type_traits>

namespace loopcheck::detail {

/// The standard containers claim to be copyable whatever they hold.
template <class T>
inline constexpr bool kIsCopyable = std::is_copy_constructible_v<T>;
template <class T>
  requires requires { typename T::allocator_type; } && (!std::is_same_v<T, typename T::value_type>)
inline constexpr bool kIsCopyable<T> =
    std::is_copy_constructible_v<T> && kIsCopyable<typename T::value_type>;
template <class T>
inline constexpr bool kIsCopyable<std::optional<T>> = kIsCopyable<T>;
template <class First, class Second>
inline constexpr bool kIsCopyable<std::pair<First, Second>> =
    kIsCopyable<std::remove_const_t<First>> && kIsCopyable<Second>;
template <class... Parts>
inline constexpr bool kIsCopyable<std::tuple<Parts...>> = (kIsCopyable<Parts> && ...);

/// A promise's value. Promises that only pass it on share it, so none takes it from another.
template <class Value>
class Held {
 public:
  Held(Pool& pool, Value&& value) : shared_(pool, std::move(value)) {}

  /// A value that cannot be copied is given as an rvalue. It throws std::logic_error once it has
  /// been taken, so that nobody gets what a move left behind.
  decltype(auto) get(bool takes) const {
    if constexpr (kIsCopyable<Value>) {
      return std::as_const(shared_->value);
    } else {
      require_there();
      shared_->is_taken = takes;
      return std::move(shared_->value);
    }
  }
  void require_there() const {
    if (shared_->is_taken)
      throw std::logic_error("another handler has taken the promise's move-only value");
  }

 private:
  struct Contents {
    Value value;
    bool is_taken = false;
  };

  Shared<Contents> shared_;
};

/// Copying such a value is as good as sharing it, and cheaper.
template <class Value>
  requires(std::is_trivially_copyable_v<Value> && std::is_copy_constructible_v<Value> &&
           sizeof(Value) <= 64 && alignof(Value) <= alignof(std::max_align_t))
class Held<Value> {
 public:
  Held(Pool& /*pool*/, Value&& value) : value_(value) {}

  const Value& get(bool /*takes*/) const { return value_; }
  void require_there() const {}

 private:
  Value value_;
};

}  // namespace loopcheck::detail
