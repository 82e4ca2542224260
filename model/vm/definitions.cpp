#include "model/vm/definitions.hpp"

#include "model/vm/inspect.hpp"

namespace loopcheck {
namespace {

void name_function(Realm& realm, Value function, Symbol key, Definition how) {
  std::u16string name(realm.symbols.text(key));
  if (realm.symbols.kind(key) == SymbolKind::Unique) name = u"[" + name + u"]";
  if (how.is_getter || how.is_setter) name.insert(0, how.is_getter ? u"get " : u"set ");
  if (function.object()->entry("name"_name) == nullptr)
    function.object()->define(realm.heap, "name"_name, realm.heap.string(name), kReadOnly);
}

/// A getter and a setter of one name are one property.
Value joined_with(Realm& realm, Value earlier, Value function, Definition how) {
  if (!how.is_getter && !how.is_setter) return function;
  auto* accessor =
      earlier.is(Value::Type::Accessor) ? earlier.accessor() : realm.heap.make<Accessor>();
  (how.is_getter ? accessor->getter : accessor->setter) = function;
  return accessor;
}

}  // namespace

void define_member(Realm& realm, Object& object, Symbol key, Value value, Definition how) {
  if (how.names_function) name_function(realm, value, key, how);
  const Property* earlier = object.entry(key);
  if (earlier != nullptr && !earlier->attributes.configurable)
    realm.raise("TypeError"_name, "Cannot redefine property: " + realm.utf8(key));
  object.define(realm.heap, key,
                joined_with(realm, earlier == nullptr ? Value() : earlier->value, value, how),
                {.enumerable = !how.is_hidden});
}

Object& link_class(Realm& realm, Closure& constructor, Value parent) {
  Object* prototype = realm.new_object();
  if (parent.is(Value::Type::Null)) {
    prototype->prototype = nullptr;
  } else if (!parent.is(Value::Type::Hole)) {
    if (!is_constructor(parent))
      realm.raise("TypeError"_name, "Class extends value " + describe_thrown(realm, parent) +
                                        " is not a constructor or null");
    const Value inherited = get(realm, parent, "prototype"_name);
    prototype->prototype =
        inherited.is(Value::Type::Null) ? nullptr : &require_object(realm, inherited);
    constructor.prototype = parent.object();
  }
  prototype->define(realm.heap, "constructor"_name, &constructor, kHidden);
  constructor.define(realm.heap, "prototype"_name, prototype, kFixed);
  return *prototype;
}

void add_class_element(Realm& realm, Closure& constructor, Symbol key, Value value,
                       Definition how) {
  if (constructor.elements == nullptr)
    constructor.elements = realm.heap.make<std::pmr::vector<ClassElement>>(&realm.heap);
  if (how.names_function && !how.is_field) name_function(realm, value, key, how);
  for (const ClassElement& earlier : *constructor.elements) {
    realm.budget.spend_steps(1);
    if (earlier.key == key && earlier.value.is(Value::Type::Accessor))
      return void(joined_with(realm, earlier.value, value, how));
  }
  constructor.elements->push_back({key, joined_with(realm, {}, value, how), how.is_field != 0,
                                   how.is_static != 0, how.names_function != 0});
}

void initialize_elements(Realm& realm, Object& target, const Closure& constructor, bool statics) {
  if (constructor.elements == nullptr) return;
  for (const bool fields : {false, true}) {
    for (const ClassElement& element : *constructor.elements) {
      if (element.is_field != fields || element.is_static != statics) continue;
      const Value value = fields ? realm.call(element.value, &target) : element.value;
      if (fields && element.names_function) name_function(realm, value, element.key, {});
      // A static block is a field with no name.
      if (element.key == "%class"_name) continue;
      if (realm.symbols.kind(element.key) == SymbolKind::Private
              ? target.entry(element.key) != nullptr
              : !target.is_extensible)
        realm.raise("TypeError"_name,
                    "Cannot initialize " + realm.utf8(element.key) + " on this object");
      put_property(realm, target, {element.key, {.writable = fields}, value});
    }
  }
}

}  // namespace loopcheck
