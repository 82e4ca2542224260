#include "model/runtime/objects.hpp"

#include <algorithm>

namespace loopcheck {

Property* Object::find(Symbol key) const {
  if (table_ == nullptr) return nullptr;
  const auto is_live = [&](const Property& property) {
    return property.key == key && !property.value.is(Value::Type::Hole);
  };
  std::span<Property> candidates = table_->properties;
  if (table_->index != nullptr) {
    const auto entry = table_->index->find(key);
    if (entry == table_->index->end()) return nullptr;
    candidates = candidates.subspan(entry->second, 1);
  }
  const auto found = std::ranges::find_if(candidates, is_live);
  return found == candidates.end() ? nullptr : &*found;
}

void Object::define(Heap& heap, Symbol key, Value value, bool enumerable) {
  if (Property* existing = find(key)) {
    existing->value = value;
    return;
  }
  if (table_ == nullptr) table_ = heap.make<Table>(std::pmr::vector<Property>(&heap), nullptr);
  std::pmr::vector<Property>& all = table_->properties;
  all.push_back({key, enumerable, value});

  constexpr std::size_t kMostToSearch = 16;
  if (all.size() <= kMostToSearch) return;
  const std::size_t first_new = table_->index == nullptr ? 0 : all.size() - 1;
  if (table_->index == nullptr)
    table_->index = heap.make<std::pmr::unordered_map<Symbol, std::size_t>>(&heap);
  for (std::size_t at = first_new; at < all.size(); ++at) (*table_->index)[all[at].key] = at;
}

void Array::push_first(Value item) {
  if (start_ == 0) {
    start_ = size() + 1;
    storage_.insert(storage_.begin(), start_, Value::hole());
  }
  storage_[--start_] = item;
}

}  // namespace loopcheck
