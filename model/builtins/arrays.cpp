// Arrays, and the members that strings share with them.
#include <algorithm>
#include <cmath>

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

double to_integer(const Call& call, std::size_t argument) {
  const double number = to_number(call.runtime, call[argument]);
  return std::isnan(number) ? 0 : std::trunc(number);
}

std::size_t clamped(double index, std::size_t size) {
  return static_cast<std::size_t>(std::clamp(index, 0.0, static_cast<double>(size)));
}

/// An index argument that counts from the end when negative.
std::size_t relative_index(const Call& call, std::size_t argument, std::size_t size,
                           std::size_t otherwise) {
  if (call[argument].is_undefined()) return otherwise;
  const double index = to_integer(call, argument);
  return clamped(index < 0 ? index + static_cast<double>(size) : index, size);
}

struct Range {
  std::size_t start;
  std::size_t size;
};

Range range_arguments(const Call& call, std::size_t first, std::size_t size) {
  const std::size_t start = relative_index(call, first, size, 0);
  const std::size_t end = std::max(start, relative_index(call, first + 1, size, size));
  call.runtime.budget.spend_steps(end - start);
  return {start, end - start};
}

void set_length(Runtime& runtime, Array& array, double length) {
  if (length < 0 || length > UINT32_MAX || length != std::trunc(length)) {
    runtime.raise("RangeError"_name, "Invalid array length");
  }
  const auto size = static_cast<std::size_t>(length);
  runtime.budget.spend_steps(size - std::min(size, array.size()));
  array.resize(size);
}

Completion construct_array(const Call& call) {
  if (call.arguments.size() != 1 || !call[0].is(Value::Type::Number))
    return {call.runtime.new_array(call.arguments)};
  Array* array = call.runtime.new_array();
  set_length(call.runtime, *array, call[0].number());
  return {array};
}

Completion from(const Call& call) {
  Runtime& runtime = call.runtime;
  const bool iterates = call[0].is(Value::Type::String) || as<Array>(call[0]) != nullptr;
  const Value source = iterates ? &to_list(runtime, call[0]) : call[0];
  const auto length = [&] { return to_number(runtime, get(runtime, source, "length"_name)); };
  Array* result = runtime.new_array();
  while (static_cast<double>(result->size() + 1) <= length()) {
    const Value index = Value::count(result->size());
    Completion item{get_index(runtime, source, index)};
    if (!call[1].is_undefined())
      item = runtime.machine.call(require_callable(runtime, call[1]), call[2], {item.value, index});
    if (item.threw) return item;
    runtime.budget.spend_steps(10);
    result->push(item.value);
  }
  return {result};
}

/// Calls the callback on each element, and hands `use` the index, the element and the result.
template <class Use>
Completion visit(const Call& call, Value result, Use use) {
  auto& array = receiver<Array>(call);
  const Value callback = require_callable(call.runtime, call[0]);
  call.runtime.budget.spend_steps(array.size());
  for (std::size_t index = 0, size = array.size(); index < size; ++index) {
    if (!array.has(index)) continue;
    const Value item = array.at(index);
    const Completion returned =
        call.runtime.machine.call(callback, call[1], {item, Value::count(index), call.self});
    if (returned.threw) return returned;
    use(index, item, returned.value);
  }
  return {result};
}

Completion map(const Call& call) {
  Array* mapped = call.runtime.new_array();
  mapped->resize(receiver<Array>(call).size());
  return visit(call, mapped,
               [&](std::size_t index, Value, Value result) { mapped->items()[index] = result; });
}

Completion filter(const Call& call) {
  Array* kept = call.runtime.new_array();
  return visit(call, kept, [&](std::size_t, Value item, Value result) {
    if (is_truthy(result)) kept->push(item);
  });
}

Completion reduce(const Call& call) {
  auto& array = receiver<Array>(call);
  const Value callback = require_callable(call.runtime, call[0]);
  call.runtime.budget.spend_steps(array.size());
  Completion total{call.arguments.size() > 1 ? call[1] : Value::hole()};
  for (std::size_t index = 0, size = array.size(); index < size && !total.threw; ++index) {
    if (!array.has(index)) continue;
    total = total.value.is(Value::Type::Hole)
                ? Completion{array.at(index)}
                : call.runtime.machine.call(
                      callback, {}, {total.value, array.at(index), Value::count(index), call.self});
  }
  if (total.value.is(Value::Type::Hole))
    call.runtime.raise("TypeError"_name, "Reduce of empty array with no initial value");
  return total;
}

/// `includes` differs from `indexOf` in finding NaN, and undefined in a gap.
double search(const Call& call, bool as_includes) {
  auto& array = receiver<Array>(call);
  const auto is_nan = [](Value value) {
    return value.is(Value::Type::Number) && std::isnan(value.number());
  };
  for (std::size_t index = relative_index(call, 1, array.size(), 0); index < array.size();
       ++index) {
    call.runtime.budget.spend_steps(1);
    if (!as_includes && !array.has(index)) continue;
    if (strictly_equal(call.runtime, array.at(index), call[0]) ||
        (as_includes && is_nan(call[0]) && is_nan(array.at(index)))) {
      return static_cast<double>(index);
    }
  }
  return -1;
}

Completion concat(const Call& call) {
  Array* joined = call.runtime.new_array(receiver<Array>(call).items());
  for (const Value& argument : call.arguments) {
    auto* array = as<Array>(argument);
    for (const Value item : array != nullptr ? array->items() : std::span(&argument, 1))
      joined->push(item);
  }
  return {joined};
}

Completion push(const Call& call) {
  auto& array = receiver<Array>(call);
  for (const Value item : call.arguments) array.push(item);
  return {Value::count(array.size())};
}

Completion unshift(const Call& call) {
  auto& array = receiver<Array>(call);
  for (std::size_t index = call.arguments.size(); index-- > 0;) array.push_first(call[index]);
  return {Value::count(array.size())};
}

Completion pop(const Call& call) {
  auto& array = receiver<Array>(call);
  if (array.size() == 0) return {};
  const Value last = array.at(array.size() - 1);
  array.resize(array.size() - 1);
  return {last};
}

Completion shift(const Call& call) {
  auto& array = receiver<Array>(call);
  const Value first = array.at(0);
  if (array.size() > 0) array.drop_first();
  return {first};
}

Completion slice(const Call& call) {
  auto& array = receiver<Array>(call);
  const Range range = range_arguments(call, 0, array.size());
  return {call.runtime.new_array(array.items().subspan(range.start, range.size))};
}

Completion fill(const Call& call) {
  auto& array = receiver<Array>(call);
  const Range range = range_arguments(call, 1, array.size());
  std::ranges::fill(array.items().subspan(range.start, range.size), call[0]);
  return {call.self};
}

std::u16string_view own_text(const Call& call) { return to_text(call.runtime, call.self); }

/// The receiver from the position in the second argument on.
std::u16string_view text_from_position(const Call& call) {
  const std::u16string_view text = own_text(call);
  return text.substr(clamped(to_integer(call, 1), text.size()));
}

double find_text(const Call& call) {
  const std::u16string_view rest = text_from_position(call);
  const std::u16string_view wanted = to_text(call.runtime, call[0]);
  call.runtime.budget.spend_steps(rest.size() * (1 + wanted.size() / 16));
  const std::size_t found = rest.find(wanted);
  return found == std::u16string_view::npos
             ? -1
             : static_cast<double>(own_text(call).size() - rest.size() + found);
}

Completion slice_text(const Call& call) {
  const Range range = range_arguments(call, 0, own_text(call).size());
  return {call.runtime.heap.string(own_text(call).substr(range.start, range.size))};
}

Completion repeat(const Call& call) {
  const double times = to_integer(call, 0);
  if (times < 0 || std::isinf(times)) {
    call.runtime.raise("RangeError"_name,
                       "Invalid count value: " + to_utf8(to_text(call.runtime, call[0])));
  }
  String* repeated = call.runtime.string(""_name);
  String* doubled = to_string(call.runtime, call.self);
  for (std::size_t rest = clamped(times, kMaxStringLength + 1); rest != 0; rest /= 2) {
    if (rest % 2 == 1) repeated = call.runtime.heap.concatenate(repeated, doubled);
    if (rest > 1) doubled = call.runtime.heap.concatenate(doubled, doubled);
  }
  return {repeated};
}

}  // namespace

void add_array_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global).factory("Array"_name, construct_array, Class::ArrayStatics);
  Members(all, Class::ArrayStatics)
      .function("from"_name, from)
      .function("isArray"_name,
                [](const Call& call) { return Completion{as<Array>(call[0]) != nullptr}; });
  Members(all, Class::Array)
      .getter(
          "length"_name,
          [](const Call& call) { return Completion{Value::count(receiver<Array>(call).size())}; })
      .setter("length"_name,
              [](const Call& call) {
                set_length(call.runtime, receiver<Array>(call), to_number(call.runtime, call[0]));
                return Completion{};
              })
      .function("push"_name, push)
      .function("pop"_name, pop)
      .function("shift"_name, shift)
      .function("unshift"_name, unshift)
      .function("slice"_name, slice)
      .function("concat"_name, concat)
      .function("fill"_name, fill)
      .function("map"_name, map)
      .function("filter"_name, filter)
      .function("reduce"_name, reduce)
      .function("forEach"_name,
                [](const Call& call) { return visit(call, {}, [](std::size_t, Value, Value) {}); })
      .function("indexOf"_name, [](const Call& call) { return Completion{search(call, false)}; })
      .function("includes"_name,
                [](const Call& call) { return Completion{search(call, true) >= 0}; })
      .function("join"_name, [](const Call& call) {
        return Completion{join(call.runtime, receiver<Array>(call),
                               call[0].is_undefined() ? u"," : to_text(call.runtime, call[0]))};
      });
  Members(all, Class::String)
      .getter("length"_name,
              [](const Call& call) { return Completion{Value::count(call.self.string()->length)}; })
      .function("slice"_name, slice_text)
      .function("repeat"_name, repeat)
      .function("indexOf"_name, [](const Call& call) { return Completion{find_text(call)}; })
      .function("includes"_name, [](const Call& call) { return Completion{find_text(call) >= 0}; })
      .function("trim"_name, [](const Call& call) {
        return Completion{call.runtime.heap.string(trim(own_text(call)))};
      });
}

}  // namespace loopcheck
