#include "model/vm/heap.hpp"

#include <algorithm>

namespace loopcheck {

void Heap::add_block(std::size_t at_least) {
  constexpr std::size_t kBlockSize = std::size_t{32} << 10;
  const std::size_t size = std::max(at_least, kBlockSize);
  budget_.spend_memory(size);
  blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(size));
  free_ = {blocks_.back().get(), size};
}

String* Heap::string(std::u16string_view text) {
  if (text.size() > kMaxStringLength) throw OverBudget{Resource::StringLength};
  return make<String>(copy<char16_t>(text).data(), text.size());
}

String* Heap::concatenate(String* left, String* right) {
  if (left->length == 0) return right;
  if (right->length == 0) return left;
  if (left->length + right->length > kMaxStringLength) throw OverBudget{Resource::StringLength};
  return make<String>(nullptr, left->length + right->length, left, right);
}

void Heap::flatten(String& string) {
  const std::span<char16_t> joined = make_array<char16_t>(string.length);
  auto end = joined.end();
  // From the right, so that the usual `s += piece` needs no stack.
  std::vector<const String*> waiting;
  for (const String* part = &string; part != nullptr;) {
    if (part->left != nullptr && part->right->left != nullptr) {
      waiting.push_back(part->left);
      part = part->right;
      continue;
    }
    const String* flat = part->left != nullptr ? part->right : part;
    end = std::copy_backward(flat->characters, flat->characters + flat->length, end);
    part = part->left;
    if (part == nullptr && !waiting.empty()) {
      part = waiting.back();
      waiting.pop_back();
    }
  }
  string = {joined.data(), joined.size()};
}

}  // namespace loopcheck
