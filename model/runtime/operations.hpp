#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/runtime/objects.hpp"

// ECMA-262's abstract operations, for the values that the language has. Any of them may throw
// Thrown, or refuse.
namespace loopcheck {

// operators.cpp

bool is_truthy(Value value);
bool is_callable(Value value);
bool strictly_equal(Runtime& runtime, Value left, Value right);
double to_number(Runtime& runtime, Value value);
std::int32_t to_int32(double number);
String* to_string(Runtime& runtime, Value value);
std::u16string_view to_text(Runtime& runtime, Value value);
String* join(Runtime& runtime, Array& array, std::u16string_view separator);
/// An array as it is, or the code points of a string.
Array& to_list(Runtime& runtime, Value iterable);
/// Raises a TypeError unless the value can be called.
Value require_callable(Runtime& runtime, Value value);
/// Raises a TypeError for too few, as the web's APIs do.
void require_arguments(const Call& call, std::size_t count);
Value apply_unary(Runtime& runtime, Op op, Value operand);
Value apply_binary(Runtime& runtime, Op op, Value left, Value right);

// properties.cpp

Class class_of(Value value);
Value get(Runtime& runtime, Value object, Symbol key);
Value get_index(Runtime& runtime, Value object, Value key);
Value get_global(Runtime& runtime, Symbol name);
void set_index(Runtime& runtime, Value object, Value key, Value value);
void set_global(Runtime& runtime, Symbol name, Value value);
void delete_index(Runtime& runtime, Value object, Value key);
bool has_index(Runtime& runtime, Value object, Value key);
/// The enumerable properties, whole-number keys first. An array's elements are not among them.
std::vector<std::pair<Symbol, Value>> named_entries(Runtime& runtime, const Object& object);
/// As Object.entries.
std::vector<std::pair<Symbol, Value>> own_entries(Runtime& runtime, Value object);
[[noreturn]] void refuse_use_of(Runtime& runtime, Class host_class, const std::string& use);

/// The receiver of a built-in method.
[[noreturn]] void raise_illegal_receiver(Runtime& runtime);
template <class T>
T& receiver(const Call& call) {
  T* object = as<T>(call.self);
  if (object == nullptr) raise_illegal_receiver(call.runtime);
  return *object;
}

}  // namespace loopcheck
