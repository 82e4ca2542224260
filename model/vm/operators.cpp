#include <cmath>

#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"
#include "model/vm/realm.hpp"

namespace loopcheck {
namespace {

using Type = Value::Type;

bool loosely_equal(Realm& realm, Value left, Value right) {
  if (left.is_nullish() || right.is_nullish()) return left.is_nullish() && right.is_nullish();
  if (left.is_primitive() != right.is_primitive()) {
    left = to_primitive(realm, left, "default"_name);
    right = to_primitive(realm, right, "default"_name);
  }
  if (left.type() == right.type() || !left.is_primitive() || left.is(Type::Symbol) ||
      right.is(Type::Symbol))
    return strictly_equal(realm, left, right);
  return to_number(realm, left) == to_number(realm, right);
}

std::partial_ordering compare(Realm& realm, Value left, Value right) {
  left = to_primitive(realm, left, "number"_name);
  right = to_primitive(realm, right, "number"_name);
  if (left.is(Type::String) && right.is(Type::String)) {
    realm.budget.spend_steps(std::min(left.string()->length, right.string()->length) / 8);
    return realm.heap.text(left.string()) <=> realm.heap.text(right.string());
  }
  const double first = to_number(realm, left);
  return first <=> to_number(realm, right);
}

Value add(Realm& realm, Value left, Value right) {
  left = to_primitive(realm, left, "default"_name);
  right = to_primitive(realm, right, "default"_name);
  if (left.is(Type::String) || right.is(Type::String)) {
    return realm.heap.concatenate(to_string(realm, left), to_string(realm, right));
  }
  return to_number(realm, left) + to_number(realm, right);
}

bool is_instance(Realm& realm, Value value, Value constructor) {
  const Value check = constructor.is_primitive()
                          ? Value()
                          : get_method(realm, constructor, "Symbol.hasInstance"_name);
  if (!check.is_undefined()) return is_truthy(realm.call(check, constructor, {value}));
  if (!is_callable(constructor))
    realm.raise("TypeError"_name, "Right-hand side of 'instanceof' is not callable");
  return has_instance(realm, constructor, value);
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
    case Type::Symbol: return "symbol"_name;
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

bool is_constructor(Value value) {
  if (const Closure* closure = as<Closure>(value)) return closure->code->is_constructor;
  return as<Native>(value) != nullptr && as<Native>(value)->is_constructor;
}

Array* as_true_array(Value value) {
  auto* array = as<Array>(value);
  return array != nullptr && array->kind == Array::Kind::Array ? array : nullptr;
}

bool strictly_equal(Realm& realm, Value left, Value right) {
  if (left.type() != right.type()) return false;
  switch (left.type()) {
    case Type::Boolean: return left.boolean() == right.boolean();
    case Type::Number: return left.number() == right.number();
    case Type::String:
      return left.string()->length == right.string()->length && compare(realm, left, right) == 0;
    case Type::Object: return left.object() == right.object();
    case Type::Symbol: return left.symbol() == right.symbol();
    default: return true;
  }
}

bool same_value(Realm& realm, Value left, Value right) {
  if (!left.is(Type::Number) || !right.is(Type::Number)) return strictly_equal(realm, left, right);
  if (std::isnan(left.number())) return std::isnan(right.number());
  return left.number() == right.number() &&
         std::signbit(left.number()) == std::signbit(right.number());
}

Value to_primitive(Realm& realm, Value value, Symbol hint) {
  if (value.is_primitive()) return value;
  if (const Value convert = get_method(realm, value, "Symbol.toPrimitive"_name);
      !convert.is_undefined()) {
    if (const Value result = realm.call(convert, value, {realm.string(hint)});
        result.is_primitive())
      return result;
  } else {
    if (hint != "number"_name && is_opaque(*value.object()))
      realm.refuse("converting a Date or an object of the host", kSeeTheManual);
    std::array names{"valueOf"_name, "toString"_name};
    if (hint == "string"_name) std::swap(names[0], names[1]);
    for (const Symbol name : names) {
      const Value method = get(realm, value, name);
      if (!is_callable(method)) continue;
      if (const Value result = realm.call(method, value); result.is_primitive()) return result;
    }
  }
  realm.raise("TypeError"_name, "Cannot convert object to primitive value");
}

double to_number(Realm& realm, Value value) {
  switch (value.type()) {
    case Type::Number: return value.number();
    case Type::Undefined: return kNaN;
    case Type::Null: return 0;
    case Type::Boolean: return value.boolean() ? 1 : 0;
    case Type::Symbol: realm.raise("TypeError"_name, "Cannot convert a Symbol value to a number");
    case Type::String: break;
    default:
      return is_callable(value) ? kNaN
                                : to_number(realm, to_primitive(realm, value, "number"_name));
  }
  const std::u16string_view text = to_text(realm, value);
  realm.budget.spend_steps(text.size());
  return string_to_number(text);
}

double to_integer(Realm& realm, Value value) {
  const double number = to_number(realm, value);
  return std::isnan(number) ? 0 : std::trunc(number);
}

std::int32_t to_int32(double number) {
  if (!std::isfinite(number)) return 0;
  return static_cast<std::int32_t>(static_cast<std::int64_t>(std::fmod(number, 0x1p32)));
}

String* to_string(Realm& realm, Value value) {
  switch (value.type()) {
    case Type::String: return value.string();
    case Type::Undefined: return realm.string("undefined"_name);
    case Type::Null: return realm.string("null");
    case Type::Boolean: return realm.string(value.boolean() ? "true" : "false");
    case Type::Number: return realm.string(number_to_string(value.number()));
    case Type::Symbol: realm.raise("TypeError"_name, "Cannot convert a Symbol value to a string");
    default: return to_string(realm, to_primitive(realm, value, "string"_name));
  }
}

std::u16string_view to_text(Realm& realm, Value value) {
  return realm.heap.text(to_string(realm, value));
}

std::u16string describe_symbol(Realm& realm, Symbol symbol) {
  return u"Symbol(" + std::u16string(realm.symbols.text(symbol)) + u")";
}

bool inherits_from(const Object& object, const Object& ancestor) {
  const Object* step = object.prototype;
  while (step != nullptr && step != &ancestor) step = step->prototype;
  return step != nullptr;
}

bool has_instance(Realm& realm, Value constructor, Value value) {
  if (!is_callable(constructor) || value.is_primitive()) return false;
  return inherits_from(*value.object(),
                       require_object(realm, get(realm, constructor, "prototype"_name)));
}

Value require_callable(Realm& realm, Value value) {
  if (!is_callable(value))
    realm.raise("TypeError"_name, describe_thrown(realm, value) + " is not a function");
  return value;
}

Object& require_object(Realm& realm, Value value) {
  if (value.is_primitive())
    realm.raise("TypeError"_name, describe_thrown(realm, value) + " is not an object");
  return *value.object();
}

Value apply_unary(Realm& realm, Op op, Value operand) {
  switch (op) {
    case Op::Not: return !is_truthy(operand);
    case Op::BitNot: return static_cast<double>(~to_int32(to_number(realm, operand)));
    case Op::Negate: return -to_number(realm, operand);
    case Op::Plus: return to_number(realm, operand);
    case Op::Increment: return to_number(realm, operand) + 1;
    case Op::Decrement: return to_number(realm, operand) - 1;
    case Op::Typeof: return realm.string(type_name(operand));
    default: return {};
  }
}

Value apply_binary(Realm& realm, Op op, Value left, Value right) {
  const bool on_numbers = left.is(Type::Number) && right.is(Type::Number);
  const auto order = [&] {
    return on_numbers ? left.number() <=> right.number() : compare(realm, left, right);
  };
  switch (op) {
    case Op::Comma: return right;
    case Op::Equal: return loosely_equal(realm, left, right);
    case Op::NotEqual: return !loosely_equal(realm, left, right);
    case Op::StrictEqual: return strictly_equal(realm, left, right);
    case Op::StrictNotEqual: return !strictly_equal(realm, left, right);
    case Op::Less: return order() < 0;
    case Op::LessEqual: return order() <= 0;
    case Op::Greater: return order() > 0;
    case Op::GreaterEqual: return order() >= 0;
    case Op::In: return has_index(realm, right, left);
    case Op::Instanceof: return is_instance(realm, left, right);
    default: break;
  }
  if (op == Op::Add && !on_numbers) return add(realm, left, right);
  const double first = to_number(realm, left);
  return arithmetic(op, first, to_number(realm, right));
}

}  // namespace loopcheck
