#include "model/vm/builtins/collections.hpp"

#include <cmath>

#include "model/text.hpp"
#include "model/vm/iteration.hpp"

namespace loopcheck {
namespace {

using Type = Value::Type;

Value without_negative_zero(Value key) {
  return key.is(Type::Number) && key.number() == 0 ? 0.0 : key;
}

std::size_t hash_of(Realm& realm, Value key) {
  switch (key.type()) {
    case Type::Number: return std::isnan(key.number()) ? 0 : std::hash<double>()(key.number());
    case Type::String:
      realm.budget.spend_steps(key.string()->length / 8);
      return std::hash<std::u16string_view>()(realm.heap.text(key.string()));
    case Type::Symbol: return index_of(key.symbol());
    case Type::Object: return std::hash<Object*>()(key.object());
    default: return 0;
  }
}

auto find_place(Realm& realm, Collection& collection, Value key) {
  const auto [first, last] = collection.places.equal_range(hash_of(realm, key));
  const auto found = std::find_if(first, last, [&](const auto& place) {
    return same_value(realm, collection.entries[place.second].first, without_negative_zero(key));
  });
  return found == last ? collection.places.end() : found;
}

/// get, set, add, has and delete.
Completion use_key(const Call& call) {
  Realm& realm = call.realm;
  auto& collection = receiver<Collection>(call);
  const auto place = find_place(realm, collection, call[0]);
  const bool is_there = place != collection.places.end();
  if (call.name() == "get"_name)
    return {is_there ? collection.entries[place->second].second : Value()};
  if (call.name() == "delete"_name && is_there) {
    collection.entries[place->second].first = Value::hole();
    collection.places.erase(place);
  }
  if (call.name() == "delete"_name || call.name() == "has"_name) return {is_there};
  if (collection.is_weak && call[0].is_primitive() && !call[0].is(Type::Symbol))
    realm.raise("TypeError"_name, "Invalid value used as weak key");
  const Value key = without_negative_zero(call[0]);
  const Value value = collection.is_map ? call[1] : key;
  if (is_there) {
    collection.entries[place->second].second = value;
  } else {
    collection.places.emplace(hash_of(realm, key), collection.entries.size());
    collection.entries.emplace_back(key, value);
  }
  return {call.self};
}

Completion count_entries(const Call& call) {
  return {Value::count(receiver<Collection>(call).places.size())};
}

Completion clear_entries(const Call& call) {
  auto& collection = receiver<Collection>(call);
  for (const auto& [hash, place] : collection.places)
    collection.entries[place].first = Value::hole();
  collection.places.clear();
  return {};
}

Completion for_each_entry(const Call& call) {
  const auto& collection = receiver<Collection>(call);
  require_callable(call.realm, call[0]);
  for (std::size_t place = 0; place < collection.entries.size(); ++place) {
    call.realm.budget.spend_steps(1);
    const auto [key, value] = collection.entries[place];
    if (!key.is(Type::Hole)) call.realm.call(call[0], call[1], {value, key, call.self});
  }
  return {};
}

struct CollectionIterator : Object {
  static constexpr Brand kBrand{};
  CollectionIterator(Object* parent, const Collection& source, Symbol wanted)
      : Object(parent, kBrand), collection(&source), part(wanted) {}

  /// Null once it is over.
  const Collection* collection;
  Symbol part;
  std::size_t place = 0;
};

Completion next_entry(const Call& call) {
  auto& iterator = receiver<CollectionIterator>(call);
  while (iterator.collection != nullptr && iterator.place < iterator.collection->entries.size()) {
    call.realm.budget.spend_steps(1);
    const auto [key, value] = iterator.collection->entries[iterator.place++];
    if (key.is(Type::Hole)) continue;
    if (iterator.part == "entries"_name)
      return {new_result(call.realm, call.realm.new_array(std::array{key, value}), false)};
    return {new_result(call.realm, iterator.part == "keys"_name ? key : value, false)};
  }
  iterator.collection = nullptr;
  return {new_result(call.realm, {}, true)};
}

const Blueprint& collection_iterator_prototype() {
  static const Blueprint blueprint =
      Blueprint(iterator_prototype).method("next", 0, next_entry).opaque();
  return blueprint;
}

Completion iterate_entries(const Call& call) {
  const auto& collection = receiver<Collection>(call);
  const Symbol usual = collection.is_map ? "entries"_name : "values"_name;
  return {call.realm.heap.make<CollectionIterator>(
      &call.realm.intrinsic(collection_iterator_prototype), collection,
      call.name() == "Symbol.iterator"_name ? usual : call.name())};
}

template <bool IsMap, bool IsWeak>
struct CollectionType {
  static std::string name() { return std::string(IsWeak ? "Weak" : "") + (IsMap ? "Map" : "Set"); }

  static Completion construct(const Call& call) {
    require_new(call);
    Realm& realm = call.realm;
    auto* collection = realm.heap.make<Collection>(realm.heap, prototype_for(call), IsMap, IsWeak);
    if (call[0].is_nullish()) return {collection};
    const Value add = get(realm, collection, IsMap ? "set"_name : "add"_name);
    for_each_item(realm, call[0], [&](Value item) {
      if (!IsMap) return realm.call(add, collection, {item});
      return realm.call(
          add, collection,
          {get_index(realm, &require_object(realm, item), 0.0), get_index(realm, item, 1.0)});
    });
    return {collection};
  }

  /// A method of Map does not work on a Set.
  template <NativeFunction Method>
  static Completion checked(const Call& call) {
    const auto& collection = receiver<Collection>(call);
    if (collection.is_map != IsMap || collection.is_weak != IsWeak)
      raise_illegal_receiver(call.realm);
    return Method(call);
  }

  static const Blueprint& constructor() {
    static const Blueprint blueprint =
        Blueprint(function_prototype).function(name(), 0, construct, prototype).lacks("groupBy");
    return blueprint;
  }

  static const Blueprint& prototype() {
    static const Blueprint blueprint = [] {
      Blueprint members(object_prototype);
      members.intrinsic("constructor", constructor)
          .methods(IsMap ? "has delete get set" : "has delete add", 1, checked<use_key>)
          .tag(name());
      if (IsWeak) return members.opaque();
      return members.methods("keys values entries Symbol.iterator", 0, checked<iterate_entries>)
          .method("clear", 0, checked<clear_entries>)
          .method("forEach", 1, checked<for_each_entry>)
          .accessor("size", checked<count_entries>)
          .lacks(
              "difference getOrInsert getOrInsertComputed intersection isDisjointFrom isSubsetOf "
              "isSupersetOf symmetricDifference union");
    }();
    return blueprint;
  }
};

}  // namespace

void add_collection_constructors(Blueprint& global) {
  global.intrinsic("Map", CollectionType<true, false>::constructor)
      .intrinsic("Set", CollectionType<false, false>::constructor)
      .intrinsic("WeakMap", CollectionType<true, true>::constructor)
      .intrinsic("WeakSet", CollectionType<false, true>::constructor);
}

}  // namespace loopcheck
