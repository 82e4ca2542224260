#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

using Type = Value::Type;

std::optional<std::size_t> index_in(Value key) {
  const double number = key.is(Type::Number) ? key.number() : -1;
  if (number < 0 || number >= UINT32_MAX || number != std::trunc(number)) return std::nullopt;
  return static_cast<std::size_t>(number);
}

Property* stored_property(Realm& realm, Object& object, Symbol key) {
  Property* property = object.entry(key);
  if (property == nullptr && object.blueprint != nullptr) {
    if (const Member* member = object.blueprint->find(realm.symbols, key))
      property = build_member(realm, object, key, *member);
  }
  return property == nullptr || property->value.is(Type::Hole) ? nullptr : property;
}

Value read(Realm& realm, const Property& property, Value receiver) {
  if (!property.value.is(Type::Accessor)) return property.value;
  const Value getter = property.value.accessor()->getter;
  return getter.is_undefined() ? Value() : realm.call(getter, receiver);
}

Value character_at(Realm& realm, Value string, std::size_t index) {
  const std::u16string_view text = realm.heap.text(string.string());
  return index < text.size() ? Value(realm.heap.string(text.substr(index, 1))) : Value();
}

[[noreturn]] void raise_nullish(Realm& realm, Value object, Symbol key, const char* verb,
                                const char* doing) {
  realm.raise("TypeError"_name,
              fmt::format("Cannot {} properties of {} ({} '{}')", verb,
                          object.is_undefined() ? "undefined" : "null", doing, realm.utf8(key)));
}

bool is_private(Realm& realm, Symbol key) { return realm.symbols.kind(key) == SymbolKind::Private; }

const Property& private_member(Realm& realm, Value object, Symbol key) {
  const Property* member = object.is_primitive() ? nullptr : object.object()->entry(key);
  if (member == nullptr)
    realm.raise(
        "TypeError"_name,
        fmt::format("Cannot access private member {} of an object whose class did not declare it",
                    realm.utf8(key)));
  return *member;
}

void set_length(Realm& realm, Array& array, Value length) {
  const std::optional<std::size_t> size = index_in(to_number(realm, length));
  if (!size) realm.raise("RangeError"_name, "Invalid array length");
  realm.budget.spend_steps(*size - std::min(*size, array.size()));
  array.resize(*size);
}

void set_element(Realm& realm, Array& array, std::size_t index, Value value) {
  if (array.kind == Array::Kind::MappedArguments)
    realm.refuse("changing `arguments` outside strict code", "copy it into an array first");
  if (index >= array.size()) array.resize(index + 1);
  array.items()[index] = value;
}

/// Why it cannot be done, if it cannot.
const char* try_to_set(Realm& realm, Value object, Symbol key, Value value) {
  Object* const start = object.is_primitive() ? prototype_of(realm, object) : object.object();
  const std::optional<Property> found = is_private(realm, key) ? private_member(realm, object, key)
                                                               : find_property(realm, start, key);
  if (found && found->value.is(Type::Accessor)) {
    const Value setter = found->value.accessor()->setter;
    if (setter.is_undefined()) return "Cannot set property '{}', which has only a getter";
    realm.call(setter, object, {value});
    return nullptr;
  }
  if (found && !found->attributes.writable)
    return "Cannot assign to read only property '{}' of object";
  if (object.is_primitive()) return "Cannot create property '{}' on a primitive";
  const std::optional<Property> own = found ? own_property(realm, *start, key) : std::nullopt;
  if (!own && !start->is_extensible) return "Cannot add property {}, object is not extensible";
  // Setting a member that the host has may do more than store it.
  const bool is_new_global = start == realm.global && !realm.symbols.text(key).starts_with(u"on");
  if (!found && !is_new_global && key != "stack"_name &&
      (is_opaque(*start) || key == "__proto__"_name))
    check_absence(realm, start, key);
  put_property(realm, *start, {key, own ? own->attributes : Attributes(), value});
  return nullptr;
}

}  // namespace

Symbol to_key(Realm& realm, Value key) {
  if (!key.is_primitive()) key = to_primitive(realm, key, "string"_name);
  return key.is(Type::Symbol) ? key.symbol() : realm.intern(to_string(realm, key));
}

Value value_of_key(Realm& realm, Symbol key) {
  return realm.symbols.kind(key) == SymbolKind::Text ? Value(realm.string(key)) : Value(key);
}

std::optional<std::size_t> array_index(Realm& realm, Symbol key) {
  if (is_known(key)) return std::nullopt;
  const std::u16string_view text = realm.symbols.text(key);
  const bool is_digits =
      std::ranges::all_of(text, [](char16_t unit) { return unit >= '0' && unit <= '9'; });
  if (!is_digits || text.size() > 10 || (text.size() > 1 && text[0] == '0') ||
      realm.symbols.kind(key) != SymbolKind::Text)
    return std::nullopt;
  return index_in(string_to_number(text));
}

Object* prototype_of(Realm& realm, Value value) {
  switch (value.type()) {
    case Type::Object: return value.object()->prototype;
    case Type::String: return &realm.intrinsic(string_prototype);
    case Type::Number: return &realm.intrinsic(number_prototype);
    case Type::Boolean: return &realm.intrinsic(boolean_prototype);
    case Type::Symbol: return &realm.intrinsic(symbol_prototype);
    default: return nullptr;
  }
}

bool is_opaque(const Object& object) {
  for (const Object* step = &object; step != nullptr; step = step->prototype) {
    if (step->blueprint != nullptr && step->blueprint->is_opaque) return true;
  }
  return false;
}

std::optional<Property> own_property(Realm& realm, Object& object, Symbol key) {
  if (object.brand == &Array::kBrand) {
    const auto& array = static_cast<Array&>(object);
    if (key == "length"_name)
      return Property{key, {array.attributes.writable, false, false}, Value::count(array.size())};
    if (const std::optional<std::size_t> index = array_index(realm, key);
        index && array.has(*index))
      return Property{key, array.attributes, array.at(*index)};
  }
  const Property* stored = stored_property(realm, object, key);
  return stored == nullptr ? std::nullopt : std::optional(*stored);
}

std::optional<Property> find_property(Realm& realm, Object* object, Symbol key) {
  for (; object != nullptr; object = object->prototype) {
    if (const std::optional<Property> own = own_property(realm, *object, key)) return own;
    realm.budget.spend_steps(1);
  }
  return std::nullopt;
}

void check_absence(Realm& realm, const Object* object, Symbol key, bool is_own) {
  // Every promise that is resolved asks for it.
  if (key == "then"_name) return;
  const bool is_text = realm.symbols.kind(key) == SymbolKind::Text;
  for (; object != nullptr; object = is_own ? nullptr : object->prototype) {
    const Blueprint* blueprint = object->blueprint;
    if (blueprint == nullptr || object->entry(key) != nullptr) continue;
    if (const Member* member = blueprint->find(realm.symbols, key))
      realm.refuse_in_this_host(*member);
    if (blueprint->is_complete()) continue;
    realm.budget.spend_steps(10);
    if ((is_text || is_known(key)) && blueprint->is_lacking(realm.symbols.text(key)))
      realm.refuse(fmt::format("`{}` on this value", realm.utf8(key)), kSeeTheManual);
    if (is_text && blueprint->is_closed)
      realm.refuse(fmt::format("`{}` of {}", realm.utf8(key), blueprint->description),
                   blueprint->advice_if_closed);
  }
}

Value get_for(Realm& realm, Object* holder, Symbol key, Value receiver) {
  // Nearly every read is of a data property that the object or its prototype has already.
  if (holder != nullptr && holder->brand != &Array::kBrand) {
    const Property* near = holder->entry(key);
    if (near == nullptr && holder->blueprint == nullptr && holder->prototype != nullptr &&
        holder->prototype->brand != &Array::kBrand)
      near = holder->prototype->entry(key);
    if (near != nullptr && near->value.type() < Type::Accessor) return near->value;
  }
  if (const std::optional<Property> found = find_property(realm, holder, key))
    return read(realm, *found, receiver);
  check_absence(realm, holder, key);
  return {};
}

Value get(Realm& realm, Value object, Symbol key) {
  if (!object.is_primitive()) return get_for(realm, object.object(), key, object);
  if (object.is_nullish()) raise_nullish(realm, object, key, "read", "reading");
  if (object.is(Type::String)) {
    if (key == "length"_name) return Value::count(object.string()->length);
    if (const std::optional<std::size_t> index = array_index(realm, key))
      return character_at(realm, object, *index);
  }
  return get_for(realm, prototype_of(realm, object), key, object);
}

Value get_index(Realm& realm, Value object, Value key) {
  if (const std::optional<std::size_t> index = index_in(key)) {
    if (const Array* array = as<Array>(object)) return array->at(*index);
    if (object.is(Type::String)) return character_at(realm, object, *index);
  }
  if (key.is(Type::Symbol) && is_private(realm, key.symbol())) {
    const Property& member = private_member(realm, object, key.symbol());
    if (member.value.is(Type::Accessor) && member.value.accessor()->getter.is_undefined())
      realm.raise("TypeError"_name,
                  fmt::format("'{}' was defined without a getter", realm.utf8(member.key)));
    return read(realm, member, object);
  }
  return get(realm, object,
             object.is_nullish() && !key.is_primitive() ? ""_name : to_key(realm, key));
}

Value get_method(Realm& realm, Value object, Symbol key) {
  const Value method = get(realm, object, key);
  return method.is_nullish() ? Value() : require_callable(realm, method);
}

void note_change(Realm& realm, const Object& object) {
  if (object.blueprint != nullptr && object.brand != &Closure::kBrand && &object != realm.global &&
      !object.blueprint->is_opaque)
    realm.has_stock_builtins = false;
}

void put_property(Realm& realm, Object& object, const Property& property) {
  note_change(realm, object);
  if (object.brand == &Array::kBrand) {
    auto& array = static_cast<Array&>(object);
    const std::optional<std::size_t> index = array_index(realm, property.key);
    const Attributes& wanted = property.attributes;
    if ((index || property.key == "length"_name) &&
        (property.value.is(Type::Accessor) || !wanted.writable || (index && !wanted.enumerable)))
      realm.refuse("an element or a length with attributes of its own", "use a plain object");
    if (index) return set_element(realm, array, *index, property.value);
    if (property.key == "length"_name) return set_length(realm, array, property.value);
  }
  object.define(realm.heap, property.key, property.value, property.attributes);
}

void set_index(Realm& realm, Value object, Value key, Value value, bool is_strict) {
  if (auto* array = as<Array>(object); array != nullptr && array->is_extensible) {
    if (const std::optional<std::size_t> index = index_in(key))
      return set_element(realm, *array, *index, value);
  }
  const Symbol name = to_key(realm, key);
  if (object.is_nullish()) raise_nullish(realm, object, name, "set", "setting");
  const char* obstacle = try_to_set(realm, object, name, value);
  if (obstacle != nullptr && is_strict)
    realm.raise("TypeError"_name, fmt::format(fmt::runtime(obstacle), realm.utf8(name)));
}

bool delete_index(Realm& realm, Value object, Value key, bool is_strict) {
  if (object.is_nullish())
    realm.raise("TypeError"_name, "Cannot convert undefined or null to object");
  if (object.is_primitive()) realm.refuse("`delete` on a primitive", "assign undefined instead");
  const Symbol name = to_key(realm, key);
  const std::optional<Property> own = own_property(realm, *object.object(), name);
  if (own && own->attributes.configurable)
    put_property(realm, *object.object(), {name, {}, Value::hole()});
  if (!own || own->attributes.configurable) return true;
  if (is_strict)
    realm.raise("TypeError"_name, fmt::format("Cannot delete property '{}'", realm.utf8(name)));
  return false;
}

bool has_index(Realm& realm, Value object, Value key) {
  if (object.is_primitive())
    realm.raise("TypeError"_name,
                "Cannot use 'in' operator to search in " + describe_thrown(realm, object));
  if (const Array* array = as<Array>(object); array != nullptr && index_in(key))
    return array->has(*index_in(key));
  const Symbol name = to_key(realm, key);
  if (is_private(realm, name)) return object.object()->entry(name) != nullptr;
  if (find_property(realm, object.object(), name)) return true;
  check_absence(realm, object.object(), name);
  return false;
}

std::vector<Symbol> own_keys(Realm& realm, Object& object, bool only_enumerable) {
  const Blueprint* blueprint = object.blueprint;
  if (is_opaque(object) || (!only_enumerable && blueprint != nullptr && !blueprint->is_complete()))
    realm.refuse("listing the properties of this value", "use a plain object or an array");
  std::vector<Symbol> keys;
  if (const Array* array = as<Array>(&object)) {
    realm.budget.spend_steps(20 * array->size());
    for (std::size_t index = 0; index < array->size(); ++index) {
      if (array->has(index)) keys.push_back(to_key(realm, Value::count(index)));
    }
    if (!only_enumerable) keys.push_back("length"_name);
  }
  const auto is_built_in = [&](Symbol key) {
    return !only_enumerable && blueprint != nullptr &&
           blueprint->find(realm.symbols, key) != nullptr;
  };
  // They were there from the start, whenever they are made.
  for (const Member& member :
       blueprint == nullptr || only_enumerable ? std::span<const Member>() : blueprint->members()) {
    const Symbol key = member.name != Symbol{} ? member.name : realm.symbols.intern(member.text);
    if (stored_property(realm, object, key) != nullptr) keys.push_back(key);
  }
  realm.budget.spend_steps(20 * object.entries().size());
  for (const Property& property : object.entries()) {
    if (!property.value.is(Type::Hole) && !is_private(realm, property.key) &&
        !is_built_in(property.key) && (property.attributes.enumerable || !only_enumerable))
      keys.push_back(property.key);
  }
  std::vector<std::tuple<std::size_t, std::size_t, Symbol>> ranked;
  ranked.reserve(keys.size());
  for (const Symbol key : keys) {
    const std::size_t group =
        std::size_t{UINT32_MAX} + (realm.symbols.kind(key) == SymbolKind::Text ? 0 : 1);
    ranked.emplace_back(array_index(realm, key).value_or(group), ranked.size(), key);
  }
  std::ranges::sort(ranked);
  std::ranges::transform(ranked, keys.begin(),
                         [](const auto& entry) { return std::get<Symbol>(entry); });
  return keys;
}

namespace {

/// A getter may change the properties that are still to come.
template <class Use>
void for_each_enumerable(Realm& realm, Value source, Use use) {
  if (source.is(Type::String)) {
    realm.budget.spend_steps(20 * source.string()->length);
    for (std::size_t index = 0; index < source.string()->length; ++index)
      use(to_key(realm, Value::count(index)));
  }
  if (source.is_primitive()) return;
  for (const Symbol key : own_keys(realm, *source.object(), true)) {
    const std::optional<Property> own = own_property(realm, *source.object(), key);
    if (own && own->attributes.enumerable) use(key);
  }
}

}  // namespace

std::vector<std::pair<Symbol, Value>> own_entries(Realm& realm, Value object) {
  std::vector<std::pair<Symbol, Value>> entries;
  for_each_enumerable(realm, object, [&](Symbol key) {
    if (realm.symbols.kind(key) == SymbolKind::Text)
      entries.emplace_back(key, get(realm, object, key));
  });
  return entries;
}

void copy_properties(Realm& realm, Object& target, Value source, std::span<const Value> excluded) {
  for_each_enumerable(realm, source, [&](Symbol key) {
    if (std::ranges::none_of(excluded, [&](Value other) { return to_key(realm, other) == key; }))
      target.define(realm.heap, key, get(realm, source, key));
  });
}

Object* prototype_for(const Call& call) {
  if (call.new_target != nullptr && call.new_target != &call.callee) {
    const Value chosen = get(call.realm, call.new_target, "prototype"_name);
    if (!chosen.is_primitive()) return chosen.object();
  }
  return &call.realm.intrinsic(call.callee.member->intrinsic);
}

void require_new(const Call& call) {
  if (call.new_target != nullptr) return;
  call.realm.raise("TypeError"_name, to_utf8(call.callee.member->text) +
                                         " constructor cannot be invoked without 'new'");
}

void raise_illegal_receiver(Realm& realm) { realm.raise("TypeError"_name, "Illegal invocation"); }

}  // namespace loopcheck
