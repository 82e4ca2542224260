#include "model/vm/objects.hpp"

#include <algorithm>
#include <bit>

namespace loopcheck {

Property* Object::indexed_entry(Symbol key) const {
  const auto found = index_->find(key);
  return found == index_->end() ? nullptr : properties_ + found->second;
}

Property& Object::define(Heap& heap, Symbol key, Value value, Attributes attributes) {
  if (Property* existing = entry(key);
      existing != nullptr && !existing->value.is(Value::Type::Hole))
    return *existing = {key, attributes, value};
  constexpr std::uint32_t kLeastRoom = 4;
  if (count_ == 0 || (count_ >= kLeastRoom && std::has_single_bit(count_))) {
    const std::span<Property> grown = heap.make_array<Property>(std::max(2 * count_, kLeastRoom));
    std::ranges::copy(entries(), grown.begin());
    properties_ = grown.data();
  }
  Property& added = properties_[count_++] = {key, attributes, value};

  constexpr std::size_t kMostToSearch = 24;
  if (count_ <= kMostToSearch) return added;
  const std::size_t first_new = index_ == nullptr ? 0 : count_ - 1;
  if (index_ == nullptr) index_ = heap.make<std::pmr::unordered_map<Symbol, std::size_t>>(&heap);
  for (std::size_t at = first_new; at < count_; ++at) (*index_)[properties_[at].key] = at;
  return added;
}

void Array::push_first(Value item) {
  if (start_ == 0) {
    start_ = size() + 1;
    storage_.insert(storage_.begin(), start_, Value::hole());
  }
  storage_[--start_] = item;
}

}  // namespace loopcheck
