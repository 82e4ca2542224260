// Object and Reflect.
#include "model/text.hpp"
#include "model/vm/iteration.hpp"
#include "model/vm/library.hpp"

namespace loopcheck {
namespace {

using Type = Value::Type;

/// ECMA-262 ToObject, without wrappers.
Object& object_from(Realm& realm, Value value) {
  if (value.is_nullish())
    realm.raise("TypeError"_name, "Cannot convert undefined or null to object");
  if (value.is_primitive()) realm.refuse("a primitive as an object", "pass an object");
  return *value.object();
}

std::optional<Property> checked_own_property(Realm& realm, Value object, Value key) {
  const Symbol name = to_key(realm, key);
  const std::optional<Property> own = own_property(realm, object_from(realm, object), name);
  if (!own) check_absence(realm, object.object(), name, true);
  return own;
}

Completion construct_object(const Call& call) {
  const bool is_inherited = call.new_target != nullptr && call.new_target != &call.callee;
  if (is_inherited || call[0].is_nullish())
    return {call.realm.heap.make<Object>(prototype_for(call))};
  return {&object_from(call.realm, call[0])};
}

Completion list_entries(const Call& call) {
  Realm& realm = call.realm;
  if (call[0].is_nullish()) object_from(realm, call[0]);
  Array* list = realm.new_array();
  if (call.name() == "keys"_name && !call[0].is_primitive()) {
    for (const Symbol key : own_keys(realm, *call[0].object(), true)) {
      if (realm.symbols.kind(key) == SymbolKind::Text) list->push(realm.string(key));
    }
    return {list};
  }
  for (const auto& [key, value] : own_entries(realm, call[0])) {
    const std::array<Value, 2> entry{realm.string(key), value};
    list->push(call.name() == "entries"_name ? realm.new_array(entry)
                                             : entry[call.name() == "keys"_name ? 0 : 1]);
  }
  return {list};
}

template <bool Strings, bool Symbols>
Completion list_keys(const Call& call) {
  Array* list = call.realm.new_array();
  for (const Symbol key : own_keys(call.realm, object_from(call.realm, call[0]), false)) {
    if (call.realm.symbols.kind(key) == SymbolKind::Text ? Strings : Symbols)
      list->push(value_of_key(call.realm, key));
  }
  return {list};
}

Completion describe_property(const Call& call) {
  Realm& realm = call.realm;
  const std::optional<Property> own = checked_own_property(realm, call[0], call[1]);
  if (!own) return {};
  Object* descriptor = realm.new_object();
  const bool is_accessor = own->value.is(Type::Accessor);
  descriptor->define(realm.heap, is_accessor ? "get"_name : "value"_name,
                     is_accessor ? own->value.accessor()->getter : own->value);
  descriptor->define(realm.heap, is_accessor ? "set"_name : "writable"_name,
                     is_accessor ? own->value.accessor()->setter : Value(own->attributes.writable));
  descriptor->define(realm.heap, "enumerable"_name, own->attributes.enumerable);
  descriptor->define(realm.heap, "configurable"_name, own->attributes.configurable);
  return {descriptor};
}

// ToPropertyDescriptor, applied to what is there.
Property changed_by(Realm& realm, Property property, Value descriptor) {
  require_object(realm, descriptor);
  const auto field = [&](Symbol name) {
    return find_property(realm, descriptor.object(), name)
               ? std::optional(get(realm, descriptor, name))
               : std::nullopt;
  };
  if (const auto enumerable = field("enumerable"_name))
    property.attributes.enumerable = is_truthy(*enumerable);
  if (const auto configurable = field("configurable"_name))
    property.attributes.configurable = is_truthy(*configurable);
  const auto [value, writable, getter, setter] =
      std::array{field("value"_name), field("writable"_name), field("get"_name), field("set"_name)};
  const bool was_accessor = property.value.is(Type::Accessor);
  if (getter || setter) {
    if (value || writable)
      realm.raise("TypeError"_name,
                  "Invalid property descriptor. Cannot both specify accessors and a value or "
                  "writable attribute");
    auto* accessor =
        realm.heap.make<Accessor>(was_accessor ? *property.value.accessor() : Accessor());
    if (getter)
      accessor->getter = getter->is_undefined() ? *getter : require_callable(realm, *getter);
    if (setter)
      accessor->setter = setter->is_undefined() ? *setter : require_callable(realm, *setter);
    property.value = accessor;
  } else if (value || writable) {
    property.value = value.value_or(was_accessor ? Value() : property.value);
    property.attributes.writable =
        writable ? is_truthy(*writable) : property.attributes.writable && !was_accessor;
  }
  return property;
}

// ValidateAndApplyPropertyDescriptor
bool may_become(Realm& realm, const Property& old, const Property& wanted) {
  if (old.attributes.configurable) return true;
  if (wanted.attributes.configurable || wanted.attributes.enumerable != old.attributes.enumerable ||
      wanted.value.is(Type::Accessor) != old.value.is(Type::Accessor))
    return false;
  if (!old.value.is(Type::Accessor))
    return old.attributes.writable ||
           (!wanted.attributes.writable && same_value(realm, old.value, wanted.value));
  return same_value(realm, old.value.accessor()->getter, wanted.value.accessor()->getter) &&
         same_value(realm, old.value.accessor()->setter, wanted.value.accessor()->setter);
}

void define_from(Realm& realm, Object& object, Symbol key, Value descriptor) {
  const std::optional<Property> old =
      checked_own_property(realm, &object, value_of_key(realm, key));
  const Property wanted = changed_by(realm, old.value_or(Property{key, kFixed, {}}), descriptor);
  if (old ? !may_become(realm, *old, wanted) : !object.is_extensible)
    realm.raise("TypeError"_name, "Cannot redefine property: " + realm.utf8(key));
  put_property(realm, object, wanted);
}

Completion define_all(Realm& realm, Object& object, Value descriptors) {
  for (const Symbol key : own_keys(realm, object_from(realm, descriptors), true))
    define_from(realm, object, key, get(realm, descriptors, key));
  return {&object};
}

Object* prototype_argument(Realm& realm, Value value) {
  return value.is(Type::Null) ? nullptr : &require_object(realm, value);
}

Completion prototype_or_null(Realm& realm, Value value) {
  if (value.is_nullish()) object_from(realm, value);
  if (!value.is_primitive() && is_opaque(*value.object()))
    realm.refuse("the prototype of an object of the host", kSeeTheManual);
  Object* prototype = prototype_of(realm, value);
  return {prototype == nullptr ? Value::null() : prototype};
}

Completion change_prototype(Realm& realm, Value value, Object* prototype) {
  Object& object = object_from(realm, value);
  if (prototype != object.prototype &&
      (!object.is_extensible || prototype == &object ||
       (prototype != nullptr && inherits_from(*prototype, object))))
    realm.raise("TypeError"_name, "Cannot set this prototype");
  note_change(realm, object);
  object.prototype = prototype;
  return {value};
}

template <bool Seals, bool Freezes>
Completion restrict_changes(const Call& call) {
  if (call[0].is_primitive()) return {call[0]};
  Object& object = *call[0].object();
  const auto restrict = [](Attributes& attributes) {
    attributes.configurable &= !Seals;
    attributes.writable &= !Freezes;
  };
  auto* array = as<Array>(call[0]);
  if (array != nullptr && !Freezes) call.realm.refuse("sealing an array", "freeze it");
  if (array != nullptr) restrict(array->attributes);
  for (const Symbol key : own_keys(call.realm, object, false)) {
    if (Property* property = object.entry(key)) restrict(property->attributes);
  }
  object.is_extensible = false;
  return {call[0]};
}

Completion object_to_string(const Call& call) {
  Realm& realm = call.realm;
  std::u16string tag = call.self.is_undefined() ? u"Undefined" : u"Null";
  if (!call.self.is_nullish()) {
    if (!call.self.is_primitive() && is_opaque(*call.self.object()))
      realm.refuse("converting a Date or an object of the host", kSeeTheManual);
    tag = u"Object";
    if (as<Array>(call.self) != nullptr)
      tag = as_true_array(call.self) != nullptr ? u"Array" : u"Arguments";
    if (is_callable(call.self)) tag = u"Function";
    if (as<Error>(call.self) != nullptr) tag = u"Error";
    if (call.self.is(Type::Boolean)) tag = u"Boolean";
    if (call.self.is(Type::Number)) tag = u"Number";
    if (call.self.is(Type::String)) tag = u"String";
    if (const Value own = get(realm, call.self, "Symbol.toStringTag"_name); own.is(Type::String))
      tag = to_text(realm, own);
  }
  return {realm.heap.string(u"[object " + tag + u"]")};
}

const Library& objects_library() {
  static const Library library(
#include "embedded/objects.js.inc"
      , library_helpers);
  return library;
}

}  // namespace

const Blueprint& object_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("Object", 1, construct_object, object_prototype)
          .methods("keys values entries", 1, list_entries)
          .method("getOwnPropertyNames", 1, list_keys<true, false>)
          .method("getOwnPropertySymbols", 1, list_keys<false, true>)
          .method("getOwnPropertyDescriptor", 2, describe_property)
          .method("defineProperty", 3,
                  [](const Call& call) {
                    define_from(call.realm, require_object(call.realm, call[0]),
                                to_key(call.realm, call[1]), call[2]);
                    return Completion{call[0]};
                  })
          .method("defineProperties", 2,
                  [](const Call& call) {
                    return define_all(call.realm, require_object(call.realm, call[0]), call[1]);
                  })
          .method("create", 2,
                  [](const Call& call) {
                    auto* object =
                        call.realm.heap.make<Object>(prototype_argument(call.realm, call[0]));
                    return call[1].is_undefined() ? Completion{object}
                                                  : define_all(call.realm, *object, call[1]);
                  })
          .method("getPrototypeOf", 1,
                  [](const Call& call) { return prototype_or_null(call.realm, call[0]); })
          .method("setPrototypeOf", 2,
                  [](const Call& call) {
                    return change_prototype(call.realm, call[0],
                                            prototype_argument(call.realm, call[1]));
                  })
          .method(
              "hasOwn", 2,
              [](const Call& call) {
                return Completion{checked_own_property(call.realm, call[0], call[1]).has_value()};
              })
          .method(
              "is", 2,
              [](const Call& call) { return Completion{same_value(call.realm, call[0], call[1])}; })
          .method("preventExtensions", 1, restrict_changes<false, false>)
          .method("seal", 1, restrict_changes<true, false>)
          .method("freeze", 1, restrict_changes<true, true>)
          .method("isExtensible", 1,
                  [](const Call& call) {
                    return Completion{!call[0].is_primitive() && call[0].object()->is_extensible};
                  })
          .from_library(objects_library,
                        "assign fromEntries getOwnPropertyDescriptors isFrozen isSealed")
          .lacks("groupBy");
  return blueprint;
}

const Blueprint& object_prototype() {
  static const Blueprint blueprint =
      Blueprint(nullptr)
          .intrinsic("constructor", object_constructor)
          .method("toString", 0, object_to_string)
          .method("valueOf", 0,
                  [](const Call& call) { return Completion{&object_from(call.realm, call.self)}; })
          .method(
              "hasOwnProperty", 1,
              [](const Call& call) {
                return Completion{checked_own_property(call.realm, call.self, call[0]).has_value()};
              })
          .method("propertyIsEnumerable", 1,
                  [](const Call& call) {
                    const std::optional<Property> own =
                        checked_own_property(call.realm, call.self, call[0]);
                    return Completion{own && own->attributes.enumerable};
                  })
          .method("isPrototypeOf", 1,
                  [](const Call& call) {
                    return Completion{
                        !call[0].is_primitive() &&
                        inherits_from(*call[0].object(), object_from(call.realm, call.self))};
                  })
          .accessor(
              "__proto__",
              [](const Call& call) { return prototype_or_null(call.realm, call.self); },
              [](const Call& call) {
                if (call[0].is_primitive() && !call[0].is(Type::Null)) return Completion{};
                return change_prototype(call.realm, call.self,
                                        prototype_argument(call.realm, call[0]));
              })
          .lacks(
              "__defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ toLocaleString");
  return blueprint;
}

const Blueprint& reflect_namespace() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("ownKeys", 1, list_keys<true, true>)
          .method("apply", 3,
                  [](const Call& call) {
                    return call.realm.machine.call(call[0], call[1],
                                                   list_from_array_like(call.realm, call[2]));
                  })
          .method("construct", 2,
                  [](const Call& call) {
                    const Value target = call[call.arguments.size() > 2 ? 2 : 0];
                    if (!is_constructor(target))
                      call.realm.raise("TypeError"_name, "Reflect.construct needs constructors");
                    return call.realm.machine.construct(
                        call[0], list_from_array_like(call.realm, call[1]), *target.object());
                  })
          .lacks(
              "defineProperty deleteProperty get getOwnPropertyDescriptor getPrototypeOf has "
              "isExtensible preventExtensions set setPrototypeOf");
  return blueprint;
}

}  // namespace loopcheck
