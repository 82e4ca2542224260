// Arrays and their iterators. The methods that call back are in library/arrays.js.
#include <cmath>

#include "model/vm/iteration.hpp"
#include "model/vm/library.hpp"

namespace loopcheck {
namespace {

Completion construct_array(const Call& call) {
  if (call.new_target != nullptr && call.new_target != &call.callee)
    call.realm.refuse("a subclass of Array", "use an array");
  if (call.arguments.size() != 1 || !call[0].is(Value::Type::Number))
    return {call.realm.new_array(call.arguments)};
  Array* array = call.realm.new_array();
  put_property(call.realm, *array, {"length"_name, {}, call[0]});
  return {array};
}

Array& array_to_change(const Call& call) {
  auto* array = as<Array>(call.self);
  if (array == nullptr || array->kind == Array::Kind::MappedArguments)
    call.realm.refuse("this method on anything but an array", "make one with Array.from");
  if (!array->is_extensible)
    call.realm.raise("TypeError"_name, "Cannot change an array that is frozen");
  return *array;
}

Completion push_items(const Call& call) {
  Array& array = array_to_change(call);
  for (const Value item : call.arguments) array.push(item);
  return {Value::count(array.size())};
}

Completion unshift_items(const Call& call) {
  Array& array = array_to_change(call);
  for (std::size_t index = call.arguments.size(); index-- > 0;) array.push_first(call[index]);
  return {Value::count(array.size())};
}

Completion take_item(const Call& call) {
  Array& array = array_to_change(call);
  if (array.size() == 0) return {};
  const bool is_first = call.name() == "shift"_name;
  const Value item = array.at(is_first ? 0 : array.size() - 1);
  is_first ? array.drop_first() : array.resize(array.size() - 1);
  return {item};
}

Completion join_items(const Call& call) {
  Realm& realm = call.realm;
  Array& array = as<Array>(call.self) != nullptr
                     ? *as<Array>(call.self)
                     : *realm.new_array(list_from_array_like(realm, call.self));
  const std::u16string separator(
      call.name() != "join"_name || call[0].is_undefined() ? u"," : to_text(realm, call[0]));
  if (array.being_joined) return {realm.string(""_name)};
  array.being_joined = true;
  std::u16string text;
  const Completion joined = attempt([&] {
    for (std::size_t index = 0; index < array.size(); ++index) {
      realm.budget.spend_steps(1);
      if (index > 0) text += separator;
      if (!array.at(index).is_nullish()) text += to_text(realm, array.at(index));
      if (text.size() > kMaxStringLength) throw OverBudget{Resource::StringLength};
    }
    return realm.heap.string(text);
  });
  array.being_joined = false;
  return joined;
}

struct ArrayIterator : Object {
  static constexpr Brand kBrand{};
  ArrayIterator(Object* parent, Value items, Symbol wanted)
      : Object(parent, kBrand), list(items), part(wanted) {}

  /// Undefined once it is over.
  Value list;
  Symbol part;
  std::size_t index = 0;
};

Completion next_item(const Call& call) {
  Realm& realm = call.realm;
  auto& iterator = receiver<ArrayIterator>(call);
  const Value index = Value::count(iterator.index++);
  if (!iterator.list.is_undefined() &&
      !(index.number() + 1 <= to_number(realm, get(realm, iterator.list, "length"_name))))
    iterator.list = {};
  if (iterator.list.is_undefined()) return {new_result(realm, {}, true)};
  if (iterator.part == "keys"_name) return {new_result(realm, index, false)};
  const Value item = get_index(realm, iterator.list, index);
  return {new_result(
      realm, iterator.part == "values"_name ? item : realm.new_array(std::array{index, item}),
      false)};
}

const Blueprint& array_iterator_prototype() {
  static const Blueprint blueprint =
      Blueprint(iterator_prototype).method("next", 0, next_item).tag("Array Iterator");
  return blueprint;
}

Completion values_function(const Call& call) {
  return {get(call.realm, &call.realm.intrinsic(array_prototype), "values"_name)};
}

const Library& arrays_library() {
  static const Library library(
#include "embedded/arrays.js.inc"
      , library_helpers);
  return library;
}

}  // namespace

Object* new_array_iterator(Realm& realm, Value list, Symbol part) {
  return realm.heap.make<ArrayIterator>(&realm.intrinsic(array_iterator_prototype), list, part);
}

const Blueprint& array_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("Array", 1, construct_array, array_prototype)
          .method("isArray", 1,
                  [](const Call& call) { return Completion{as_true_array(call[0]) != nullptr}; })
          .accessor("Symbol.species", return_self)
          .from_library(arrays_library, "from fromAsync of");
  return blueprint;
}

const Blueprint& array_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", array_constructor)
          .method("push", 1, push_items)
          .method("unshift", 1, unshift_items)
          .methods("pop shift", 0, take_item)
          .method("join", 1, join_items)
          .method("toString", 0, join_items)
          .methods("keys values entries", 0,
                   [](const Call& call) {
                     return Completion{new_array_iterator(call.realm, call.self, call.name())};
                   })
          .computed("Symbol.iterator", values_function)
          .from_library(arrays_library,
                        "at concat every fill filter find findIndex findLast findLastIndex flat "
                        "flatMap forEach includes "
                        "indexOf lastIndexOf map reduce reduceRight reverse slice some sort splice "
                        "toReversed toSorted")
          .lacks("copyWithin length toSpliced with");
  return blueprint;
}

const Blueprint& arguments_members() {
  static const Blueprint blueprint =
      Blueprint(nullptr).computed("Symbol.iterator", values_function).lacks("callee");
  return blueprint;
}

}  // namespace loopcheck
