#pragma once

#include "model/vm/objects.hpp"

namespace loopcheck {

/// A Map or a Set, weak or not.
struct Collection : Object {
  static constexpr Brand kBrand{};
  Collection(Heap& heap, Object* parent, bool keyed, bool weak)
      : Object(parent, kBrand), is_map(keyed), is_weak(weak), entries(&heap), places(&heap) {}

  bool is_map;
  bool is_weak;
  /// In insertion order. One that was deleted has a hole for a key, so that iterators keep their
  /// place.
  std::pmr::vector<std::pair<Value, Value>> entries;
  /// By the hash of the key.
  std::pmr::unordered_multimap<std::size_t, std::size_t> places;
};

}  // namespace loopcheck
