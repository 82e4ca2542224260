// Numbers, booleans and Math.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "model/text.hpp"
#include "model/vm/library.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Completion convert_primitive(const Call& call) {
  if (call.new_target != nullptr) call.realm.refuse("a wrapper object", "drop the `new`");
  if (call.name() == "Boolean"_name) return {is_truthy(call[0])};
  return {call.arguments.empty() ? 0 : to_number(call.realm, call[0])};
}

Value own_value(const Call& call) {
  if (!call.self.is(Value::Type::Number) && !call.self.is(Value::Type::Boolean))
    raise_illegal_receiver(call.realm);
  return call.self;
}

Completion primitive_to_string(const Call& call) {
  if (!call[0].is_undefined() && !strictly_equal(call.realm, call[0], 10.0))
    call.realm.refuse("a radix", "leave it out");
  return {to_string(call.realm, own_value(call))};
}

Completion to_fixed(const Call& call) {
  const double number = to_number(call.realm, own_value(call));
  const std::int32_t digits = to_int32(to_number(call.realm, call[0]));
  if (digits < 0 || digits > 100)
    call.realm.raise("RangeError"_name, "toFixed() digits argument must be between 0 and 100");
  if (!(std::abs(number) < 1e21)) return {to_string(call.realm, number)};
  // An exact tie rounds away from zero in JavaScript, and to even in printf.
  const bool is_tie = std::fmod(std::ldexp(std::abs(number), digits + 1), 2) == 1;
  const double magnitude = is_tie ? std::nextafter(std::abs(number), kInfinity) : std::abs(number);
  return {call.realm.string(fmt::format("{}{:.{}f}", number < 0 ? "-" : "", magnitude, digits))};
}

template <auto Function>
Completion of_one_number(const Call& call) {
  return {Function(to_number(call.realm, call[0]))};
}

Completion extreme(const Call& call) {
  const double sign = call.name() == "max"_name ? 1 : -1;
  double most = -kInfinity;
  for (const Value argument : call.arguments) {
    const double number = sign * to_number(call.realm, argument);
    if (std::isnan(number) || number > most || (number == most && std::signbit(most)))
      most = number;
  }
  return {sign * most};
}

double round_half_up(double number) {
  return std::ceil(number) - number > 0.5 ? std::floor(number) : std::ceil(number);
}
double sign_of(double number) {
  return number == 0 || std::isnan(number) ? number : std::copysign(1, number);
}
double floor_of(double number) { return std::floor(number); }
double ceiling_of(double number) { return std::ceil(number); }
double whole_part_of(double number) { return std::trunc(number); }
double magnitude_of(double number) { return std::abs(number); }
double root_of(double number) { return std::sqrt(number); }

}  // namespace

const Library& numbers_library() {
  static const Library library(
#include "embedded/numbers.js.inc"
      , library_helpers);
  return library;
}

const Blueprint& number_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("Number", 1, convert_primitive, number_prototype)
          .from_library(numbers_library,
                        "EPSILON MAX_SAFE_INTEGER MAX_VALUE MIN_SAFE_INTEGER MIN_VALUE "
                        "NEGATIVE_INFINITY NaN POSITIVE_INFINITY "
                        "isFinite isInteger isNaN isSafeInteger parseInt")
          .lacks("parseFloat");
  return blueprint;
}

const Blueprint& number_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", number_constructor)
          .method("toString", 1, primitive_to_string)
          .method("valueOf", 0, [](const Call& call) { return Completion{own_value(call)}; })
          .method("toFixed", 1, to_fixed)
          // A timer is a number in some profiles only.
          .lacks("toExponential toPrecision ref unref hasRef refresh");
  return blueprint;
}

const Blueprint& boolean_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype).function("Boolean", 1, convert_primitive, boolean_prototype);
  return blueprint;
}

const Blueprint& boolean_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", boolean_constructor)
          .method("toString", 0, primitive_to_string)
          .method("valueOf", 0, [](const Call& call) { return Completion{own_value(call)}; });
  return blueprint;
}

// Engines differ in the last digits of the others, and `random` has no right answer.
const Blueprint& math_namespace() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("floor", 1, of_one_number<floor_of>)
          .method("ceil", 1, of_one_number<ceiling_of>)
          .method("round", 1, of_one_number<round_half_up>)
          .method("trunc", 1, of_one_number<whole_part_of>)
          .method("abs", 1, of_one_number<magnitude_of>)
          .method("sqrt", 1, of_one_number<root_of>)
          .method("sign", 1, of_one_number<sign_of>)
          .methods("min max", 2, extreme)
          .method("pow", 2,
                  [](const Call& call) {
                    return Completion{apply_binary(call.realm, Op::Power, call[0], call[1])};
                  })
          .computed(
              "PI", [](const Call& /*call*/) { return Completion{std::numbers::pi}; }, kFixed)
          .computed(
              "E", [](const Call& /*call*/) { return Completion{std::numbers::e}; }, kFixed)
          .tag("Math")
          .closed("Math");
  return blueprint;
}

}  // namespace loopcheck
