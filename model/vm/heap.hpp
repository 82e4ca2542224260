#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "model/vm/budget.hpp"

namespace loopcheck {

/// Flat text, or two halves that are joined when the text is first needed, so that building a
/// string piece by piece takes linear time.
struct String {
  const char16_t* characters = nullptr;
  std::size_t length = 0;
  String* left = nullptr;
  String* right = nullptr;
};

/// The memory of one run. It is all freed at once when the run ends, so cycles leak nothing, and
/// no destructor runs: what lives here may own only memory that is also from here.
class Heap final : public std::pmr::memory_resource {
 public:
  explicit Heap(Budget& budget) : budget_(budget) {}

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    return new (take(sizeof(T))) T{std::forward<Arguments>(arguments)...};
  }
  template <class T>
  std::span<T> make_array(std::size_t size) {
    T* items = static_cast<T*>(take(size * sizeof(std::array<T, 1>)));
    std::uninitialized_default_construct_n(items, size);
    return {items, size};
  }
  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    const std::span<T> copied = make_array<T>(items.size());
    std::ranges::copy(items, copied.begin());
    return copied;
  }

  String* string(std::u16string_view text);
  String* concatenate(String* left, String* right);
  std::u16string_view text(String* string) {
    if (string->left != nullptr) flatten(*string);
    return {string->characters, string->length};
  }

 private:
  void* take(std::size_t bytes) {
    bytes = (bytes + alignof(void*) - 1) & ~(alignof(void*) - 1);
    if (bytes > free_.size()) add_block(bytes);
    void* taken = free_.data();
    free_ = free_.subspan(bytes);
    return taken;
  }
  void add_block(std::size_t at_least);
  void flatten(String& string);

  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override { return take(bytes); }
  void do_deallocate(void* /*block*/, std::size_t /*bytes*/, std::size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Budget& budget_;
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::span<std::byte> free_;
};

}  // namespace loopcheck
