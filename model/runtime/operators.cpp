#include <cmath>

#include "model/runtime/builtins.hpp"
#include "model/runtime/inspect.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

using Type = Value::Type;

String* object_to_string(Runtime& runtime, Value value) {
  const Class type = class_of(value);
  if (is_callable(value)) runtime.refuse("turning a function into text", "use its name");
  if (is_host_class(type)) refuse_use_of(runtime, type, "converting");
  if (value.object()->find("toString"_name) != nullptr ||
      value.object()->find("valueOf"_name) != nullptr) {
    runtime.refuse("an implicit call of toString or valueOf", "call it yourself");
  }
  if (auto* array = as<Array>(value)) return join(runtime, *array, u",");
  if (type != Class::Error)
    return runtime.string(type == Class::Promise ? "[object Promise]" : "[object Object]");

  const auto part = [&](Symbol key) {
    const Value text = get(runtime, value, key);
    if (!text.is_primitive())
      runtime.refuse("an error whose name or message is an object", "use a string");
    return text.is_undefined() ? runtime.string(""_name) : to_string(runtime, text);
  };
  String* name = part("name"_name);
  String* message = part("message"_name);
  if (name->length > 0 && message->length > 0)
    name = runtime.heap.concatenate(name, runtime.string(": "));
  return runtime.heap.concatenate(name, message);
}

Value to_primitive(Runtime& runtime, Value value) {
  return value.is_primitive() ? value : object_to_string(runtime, value);
}

bool loosely_equal(Runtime& runtime, Value left, Value right) {
  if (left.is_nullish() || right.is_nullish()) return left.is_nullish() && right.is_nullish();
  if (left.is_primitive() != right.is_primitive()) {
    left = to_primitive(runtime, left);
    right = to_primitive(runtime, right);
  }
  if (left.type() == right.type() || !left.is_primitive())
    return strictly_equal(runtime, left, right);
  return to_number(runtime, left) == to_number(runtime, right);
}

std::partial_ordering compare(Runtime& runtime, Value left, Value right) {
  if (as<Date>(left) == nullptr) left = to_primitive(runtime, left);
  if (as<Date>(right) == nullptr) right = to_primitive(runtime, right);
  if (left.is(Type::String) && right.is(Type::String)) {
    runtime.budget.spend_steps(std::min(left.string()->length, right.string()->length) / 8);
    return runtime.heap.text(left.string()) <=> runtime.heap.text(right.string());
  }
  const double first = to_number(runtime, left);
  return first <=> to_number(runtime, right);
}

Value add(Runtime& runtime, Value left, Value right) {
  left = to_primitive(runtime, left);
  right = to_primitive(runtime, right);
  if (left.is(Type::String) || right.is(Type::String)) {
    return runtime.heap.concatenate(to_string(runtime, left), to_string(runtime, right));
  }
  return to_number(runtime, left) + to_number(runtime, right);
}

bool is_instance(Runtime& runtime, Value value, Value constructor) {
  if (!is_callable(constructor))
    runtime.raise("TypeError"_name, "Right-hand side of 'instanceof' is not callable");
  const Symbol name = constructor.is(Type::Builtin) ? constructor.builtin()->name : Symbol{};
  const Error* error = as<Error>(value);
  switch (name) {
    case "Object"_name: return !value.is_primitive();
    case "Array"_name: return class_of(value) == Class::Array;
    case "Promise"_name: return class_of(value) == Class::Promise;
    case "Error"_name: return error != nullptr;
    case "TypeError"_name:
    case "RangeError"_name:
    case "ReferenceError"_name:
    case "SyntaxError"_name:
    case "AggregateError"_name: return error != nullptr && error->constructor == name;
    default:
      runtime.refuse("`instanceof` with this constructor",
                     "use it with Object, Array, Promise or an error type");
  }
}

double arithmetic(Op op, double left, double right) {
  const auto shift = [&] { return static_cast<std::uint32_t>(to_int32(right)) % 32; };
  switch (op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::Divide: return left / right;
    case Op::Remainder: return std::fmod(left, right);
    case Op::Power:
      return std::abs(left) == 1 && !std::isfinite(right) ? kNaN : std::pow(left, right);
    case Op::BitOr: return to_int32(left) | to_int32(right);
    case Op::BitXor: return to_int32(left) ^ to_int32(right);
    case Op::BitAnd: return to_int32(left) & to_int32(right);
    case Op::ShiftLeft: return to_int32(left) << shift();
    case Op::ShiftRight: return to_int32(left) >> shift();
    default: return static_cast<std::uint32_t>(to_int32(left)) >> shift();
  }
}

Symbol type_name(Value value) {
  switch (value.type()) {
    case Type::Undefined: return "undefined"_name;
    case Type::Boolean: return "boolean"_name;
    case Type::Number: return "number"_name;
    case Type::String: return "string"_name;
    default: return is_callable(value) ? "function"_name : "object"_name;
  }
}

}  // namespace

bool is_truthy(Value value) {
  switch (value.type()) {
    case Type::Boolean: return value.boolean();
    case Type::Number: return value.number() != 0 && !std::isnan(value.number());
    case Type::String: return value.string()->length != 0;
    default: return !value.is_nullish();
  }
}

bool is_callable(Value value) {
  if (value.is(Type::Builtin)) return value.builtin()->function != nullptr;
  return as<Closure>(value) != nullptr || as<NativeClosure>(value) != nullptr;
}

bool strictly_equal(Runtime& runtime, Value left, Value right) {
  if (left.type() != right.type()) return false;
  switch (left.type()) {
    case Type::Boolean: return left.boolean() == right.boolean();
    case Type::Number: return left.number() == right.number();
    case Type::String:
      return left.string()->length == right.string()->length && compare(runtime, left, right) == 0;
    case Type::Object: return left.object() == right.object();
    case Type::Builtin:
      return left.builtin()->name == right.builtin()->name &&
             left.builtin()->function == right.builtin()->function;
    default: return true;
  }
}

double to_number(Runtime& runtime, Value value) {
  switch (value.type()) {
    case Type::Number: return value.number();
    case Type::Undefined: return kNaN;
    case Type::Null: return 0;
    case Type::Boolean: return value.boolean() ? 1 : 0;
    default: break;
  }
  if (const Date* date = as<Date>(value)) return date->millis;
  if (is_callable(value)) return kNaN;
  const std::u16string_view text = to_text(runtime, value);
  runtime.budget.spend_steps(text.size());
  return string_to_number(text);
}

std::int32_t to_int32(double number) {
  if (!std::isfinite(number)) return 0;
  return static_cast<std::int32_t>(static_cast<std::int64_t>(std::fmod(number, 0x1p32)));
}

String* to_string(Runtime& runtime, Value value) {
  switch (value.type()) {
    case Type::String: return value.string();
    case Type::Undefined: return runtime.string("undefined"_name);
    case Type::Null: return runtime.string("null");
    case Type::Boolean: return runtime.string(value.boolean() ? "true" : "false");
    case Type::Number: return runtime.string(number_to_string(value.number()));
    default: return object_to_string(runtime, value);
  }
}

std::u16string_view to_text(Runtime& runtime, Value value) {
  return runtime.heap.text(to_string(runtime, value));
}

String* join(Runtime& runtime, Array& array, std::u16string_view separator) {
  if (array.being_joined) return runtime.string(""_name);
  if (++runtime.join_depth > kMaxValueDepth) throw OverBudget{Resource::ValueDepth};
  array.being_joined = true;
  std::u16string text;
  for (std::size_t index = 0; index < array.size(); ++index) {
    if (index > 0) text += separator;
    if (!array.at(index).is_nullish()) text += to_text(runtime, array.at(index));
    if (text.size() > kMaxStringLength) throw OverBudget{Resource::StringLength};
  }
  runtime.budget.spend_steps(8 + array.size());
  array.being_joined = false;
  --runtime.join_depth;
  return runtime.heap.string(text);
}

Array& to_list(Runtime& runtime, Value iterable) {
  if (auto* array = as<Array>(iterable)) return *array;
  if (is_host_class(class_of(iterable)))
    refuse_use_of(runtime, class_of(iterable), "iterating over");
  if (!iterable.is(Type::String))
    runtime.raise("TypeError"_name, describe_thrown(runtime, iterable) + " is not iterable");
  Array* list = runtime.new_array();
  for (std::u16string_view text = runtime.heap.text(iterable.string()); !text.empty();) {
    const std::u16string_view code_point = code_point_at(text, 0);
    list->push(runtime.heap.string(code_point));
    text.remove_prefix(code_point.size());
  }
  return *list;
}

Value require_callable(Runtime& runtime, Value value) {
  if (!is_callable(value))
    runtime.raise("TypeError"_name, describe_thrown(runtime, value) + " is not a function");
  return value;
}

void require_arguments(const Call& call, std::size_t count) {
  if (call.arguments.size() >= count) return;
  call.runtime.raise("TypeError"_name,
                     "Not enough arguments to " + call.runtime.utf8(call.callee.builtin()->name));
}

Value apply_unary(Runtime& runtime, Op op, Value operand) {
  switch (op) {
    case Op::Not: return !is_truthy(operand);
    case Op::BitNot: return static_cast<double>(~to_int32(to_number(runtime, operand)));
    case Op::Negate: return -to_number(runtime, operand);
    case Op::Plus: return to_number(runtime, operand);
    case Op::Increment: return to_number(runtime, operand) + 1;
    case Op::Decrement: return to_number(runtime, operand) - 1;
    case Op::Typeof: return runtime.string(type_name(operand));
    default: return {};
  }
}

Value apply_binary(Runtime& runtime, Op op, Value left, Value right) {
  const bool on_numbers = left.is(Type::Number) && right.is(Type::Number);
  const auto order = [&] {
    return on_numbers ? left.number() <=> right.number() : compare(runtime, left, right);
  };
  switch (op) {
    case Op::Comma: return right;
    case Op::Equal: return loosely_equal(runtime, left, right);
    case Op::NotEqual: return !loosely_equal(runtime, left, right);
    case Op::StrictEqual: return strictly_equal(runtime, left, right);
    case Op::StrictNotEqual: return !strictly_equal(runtime, left, right);
    case Op::Less: return order() < 0;
    case Op::LessEqual: return order() <= 0;
    case Op::Greater: return order() > 0;
    case Op::GreaterEqual: return order() >= 0;
    case Op::In: return has_index(runtime, right, left);
    case Op::Instanceof: return is_instance(runtime, left, right);
    default: break;
  }
  if (op == Op::Add && !on_numbers) return add(runtime, left, right);
  const double first = to_number(runtime, left);
  return arithmetic(op, first, to_number(runtime, right));
}

}  // namespace loopcheck
