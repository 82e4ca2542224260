#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/vm/realm.hpp"

// ECMA-262's abstract operations, for the values that the language has. Any of them may throw
// Thrown, or refuse.
namespace loopcheck {

/// Turns a throw into a result.
template <class Steps>
Completion attempt(Steps steps) {
  try {
    return {steps()};
  } catch (const Thrown& thrown) {
    return {thrown.value, true};
  }
}

// operators.cpp

bool is_truthy(Value value);
inline bool is_callable(Value value) {
  return !value.is_primitive() && value.object()->is_callable;
}
bool is_constructor(Value value);
/// Not for an `arguments` object.
Array* as_true_array(Value value);
bool strictly_equal(Realm& realm, Value left, Value right);
bool same_value(Realm& realm, Value left, Value right);
/// The hint is "default", "number" or "string".
Value to_primitive(Realm& realm, Value value, Symbol hint);
double to_number(Realm& realm, Value value);
double to_integer(Realm& realm, Value value);
std::int32_t to_int32(double number);
String* to_string(Realm& realm, Value value);
std::u16string_view to_text(Realm& realm, Value value);
/// As `Symbol(description)`.
std::u16string describe_symbol(Realm& realm, Symbol symbol);
bool inherits_from(const Object& object, const Object& ancestor);
/// ECMA-262 OrdinaryHasInstance.
bool has_instance(Realm& realm, Value constructor, Value value);
/// These raise a TypeError for anything else.
Value require_callable(Realm& realm, Value value);
Object& require_object(Realm& realm, Value value);
Value apply_unary(Realm& realm, Op op, Value operand);
Value apply_binary(Realm& realm, Op op, Value left, Value right);

// access.cpp

Symbol to_key(Realm& realm, Value key);
/// A string or a symbol.
Value value_of_key(Realm& realm, Symbol key);
std::optional<std::size_t> array_index(Realm& realm, Symbol key);
/// Null for undefined and null.
Object* prototype_of(Realm& realm, Value value);
/// Whether each engine has its own way to print the object and to list its properties.
bool is_opaque(const Object& object);

std::optional<Property> own_property(Realm& realm, Object& object, Symbol key);
/// Also looks among the prototypes, and neither calls nor refuses anything.
std::optional<Property> find_property(Realm& realm, Object* object, Symbol key);
/// Refuses if real JavaScript has, or may have, a property that was not found here.
void check_absence(Realm& realm, const Object* object, Symbol key, bool is_own = false);
Value get(Realm& realm, Value object, Symbol key);
/// Starts to look at `holder`.
Value get_for(Realm& realm, Object* holder, Symbol key, Value receiver);
Value get_index(Realm& realm, Value object, Value key);
/// Undefined for a nullish property, and a TypeError for any other that cannot be called.
Value get_method(Realm& realm, Value object, Symbol key);
/// In strict code, these two raise a TypeError where they would fail.
void set_index(Realm& realm, Value object, Value key, Value value, bool is_strict = true);
bool delete_index(Realm& realm, Value object, Value key, bool is_strict);
bool has_index(Realm& realm, Value object, Value key);
/// Replaces any own property, whatever its attributes.
void put_property(Realm& realm, Object& object, const Property& property);
/// To be called before the program changes an object.
void note_change(Realm& realm, const Object& object);
/// Whole numbers first, then other strings, then symbols.
std::vector<Symbol> own_keys(Realm& realm, Object& object, bool only_enumerable);
/// As Object.entries.
std::vector<std::pair<Symbol, Value>> own_entries(Realm& realm, Value object);
/// As a spread in an object literal, without the keys that `excluded` has.
void copy_properties(Realm& realm, Object& target, Value source,
                     std::span<const Value> excluded = {});
std::vector<Value> list_from_array_like(Realm& realm, Value list);
/// The prototype for what a constructor makes, which a subclass chooses.
Object* prototype_for(const Call& call);
void require_new(const Call& call);

/// The receiver of a built-in method.
[[noreturn]] void raise_illegal_receiver(Realm& realm);
template <class T>
T& receiver(const Call& call) {
  T* object = as<T>(call.self);
  if (object == nullptr) raise_illegal_receiver(call.realm);
  return *object;
}

}  // namespace loopcheck
