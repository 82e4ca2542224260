// Constants, conversions, errors, Math, and the members of Object and of functions.
#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Completion construct_error(const Call& call) {
  Runtime& runtime = call.runtime;
  const Symbol type = call.callee.builtin()->name;
  const std::size_t first = type == "AggregateError"_name ? 1 : 0;
  Error* error = runtime.new_error(
      type, call[first].is_undefined() ? runtime.string(""_name) : to_string(runtime, call[first]));
  if (class_of(call[first + 1]) == Class::Plain) {
    if (const Property* cause = call[first + 1].object()->find("cause"_name)) {
      error->define(runtime.heap, "cause"_name, cause->value, false);
    }
  }
  if (first == 1)
    error->define(runtime.heap, "errors"_name, runtime.new_array(to_list(runtime, call[0]).items()),
                  false);
  return {error};
}

Completion convert(const Call& call) {
  if (call.constructs) call.runtime.refuse("a wrapper object", "drop the `new`");
  switch (call.callee.builtin()->name) {
    case "String"_name:
      return {call.arguments.empty() ? call.runtime.string(""_name)
                                     : to_string(call.runtime, call[0])};
    case "Number"_name: return {call.arguments.empty() ? 0 : to_number(call.runtime, call[0])};
    case "Boolean"_name: return {is_truthy(call[0])};
    default: call.runtime.refuse("calling `Object`", "use an object literal");
  }
}

Completion list_entries(const Call& call) {
  Runtime& runtime = call.runtime;
  if (call[0].is_nullish())
    runtime.raise("TypeError"_name, "Cannot convert undefined or null to object");
  const Symbol wanted = call.callee.builtin()->name;
  Array* list = runtime.new_array();
  for (const auto& [key, value] : own_entries(runtime, call[0])) {
    const std::array<Value, 2> entry{runtime.string(key), value};
    list->push(wanted == "entries"_name ? runtime.new_array(entry)
                                        : entry[wanted == "keys"_name ? 0 : 1]);
  }
  return {list};
}

Completion math_of_one(const Call& call) {
  const double number = to_number(call.runtime, call[0]);
  switch (call.callee.builtin()->name) {
    case "floor"_name: return {std::floor(number)};
    case "ceil"_name: return {std::ceil(number)};
    case "trunc"_name: return {std::trunc(number)};
    case "abs"_name: return {std::abs(number)};
    case "sqrt"_name: return {std::sqrt(number)};
    default: return {std::ceil(number) - number > 0.5 ? std::floor(number) : std::ceil(number)};
  }
}

Completion extreme(const Call& call) {
  const double sign = call.callee.builtin()->name == "max"_name ? 1 : -1;
  double most = -kInfinity;
  for (const Value argument : call.arguments) {
    const double number = sign * to_number(call.runtime, argument);
    if (std::isnan(number) || number > most || (number == most && std::signbit(most)))
      most = number;
  }
  return {sign * most};
}

Completion to_fixed(const Call& call) {
  const double number = to_number(call.runtime, call.self);
  const std::int32_t digits = to_int32(to_number(call.runtime, call[0]));
  if (digits < 0 || digits > 100)
    call.runtime.raise("RangeError"_name, "toFixed() digits argument must be between 0 and 100");
  if (!(std::abs(number) < 1e21)) return {to_string(call.runtime, number)};
  // An exact tie rounds away from zero in JavaScript, and to even in printf.
  const bool is_tie = std::fmod(std::ldexp(std::abs(number), digits + 1), 2) == 1;
  const double magnitude = is_tie ? std::nextafter(std::abs(number), kInfinity) : std::abs(number);
  return {call.runtime.string(fmt::format("{}{:.{}f}", number < 0 ? "-" : "", magnitude, digits))};
}

Completion own_to_string(const Call& call) {
  if (call.self.is(Value::Type::Number) && !call[0].is_undefined())
    call.runtime.refuse("a radix", "leave it out");
  return {to_string(call.runtime, call.self)};
}

/// The closure holds the function, `this` and the leading arguments.
Completion call_bound(const Call& call) {
  const std::span<const Value> bound =
      static_cast<Array*>(NativeClosure::of(call).value.object())->items();
  std::vector<Value> arguments(bound.begin() + 2, bound.end());
  arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
  return call.runtime.machine.call(bound[0], bound[1], arguments);
}

Completion bind(const Call& call) {
  Array* bound = call.runtime.new_array(call.from(1));
  bound->push_first(call[0]);
  bound->push_first(require_callable(call.runtime, call.self));
  return {call.runtime.heap.make<NativeClosure>(call_bound, bound)};
}

Completion apply(const Call& call) {
  std::vector<Value> arguments;
  if (!call[1].is_nullish()) {
    const Array* list = as<Array>(call[1]);
    if (list == nullptr) call.runtime.refuse("`apply` with anything but an array", "pass an array");
    call.runtime.budget.spend_steps(list->size());
    for (std::size_t index = 0; index < list->size(); ++index) arguments.push_back(list->at(index));
  }
  return call.runtime.machine.call(call.self, call[0], arguments);
}

}  // namespace

void add_language_builtins(std::vector<Builtin>& all) {
  Members globals(all, Class::Global);
  globals.getter("undefined"_name, [](const Call&) { return Completion{}; })
      .getter("NaN"_name, [](const Call&) { return Completion{kNaN}; })
      .getter("Infinity"_name, [](const Call&) { return Completion{kInfinity}; })
      .factory("String"_name, convert)
      .factory("Number"_name, convert)
      .factory("Boolean"_name, convert)
      .factory("Object"_name, convert, Class::ObjectStatics)
      .space("Math"_name, Class::Math);
  for (const Symbol type : {"Error"_name, "TypeError"_name, "RangeError"_name,
                            "ReferenceError"_name, "SyntaxError"_name, "AggregateError"_name}) {
    globals.factory(type, construct_error);
  }
  for (const Symbol name : {"keys"_name, "values"_name, "entries"_name}) {
    Members(all, Class::ObjectStatics).function(name, list_entries);
  }
  for (const Symbol name :
       {"floor"_name, "ceil"_name, "round"_name, "trunc"_name, "abs"_name, "sqrt"_name}) {
    Members(all, Class::Math).function(name, math_of_one);
  }
  Members(all, Class::Math).function("min"_name, extreme).function("max"_name, extreme);
  Members(all, Class::Number).function("toFixed"_name, to_fixed);
  for (const Class type : {Class::Number, Class::String, Class::Array, Class::Error}) {
    Members(all, type).function("toString"_name, own_to_string);
  }
  Members(all, Class::Function)
      .function("bind"_name, bind)
      .function("apply"_name, apply)
      .function("call"_name, [](const Call& call) {
        return call.runtime.machine.call(call.self, call[0], call.from(1));
      });
}

}  // namespace loopcheck
