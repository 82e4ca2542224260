#include <algorithm>
#include <cmath>

#include "model/hosts/runtime.hpp"
#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

bool has_own_text(Runtime& runtime, Value value) {
  const std::optional<Property> method =
      value.is_primitive() ? std::nullopt : find_property(runtime, value.object(), "toString"_name);
  return method && as<Closure>(method->value) != nullptr;
}

/// Nothing for a letter that is not a placeholder.
std::optional<std::u16string> substitute(Runtime& runtime, char16_t letter, Value value) {
  switch (letter) {
    case 's':
      return value.is(Value::Type::String) || is_callable(value) || has_own_text(runtime, value)
                 ? std::u16string(to_text(runtime, value))
                 : inspect(runtime, value, 0);
    case 'd': return inspect(runtime, to_number(runtime, value));
    case 'j': return to_json(runtime, value).value_or(u"undefined");
    case 'O': return inspect(runtime, value);
    case 'c': return u"";
    case 'i':
    case 'f':
    case 'o':
      // These parse the value's text, which gives back the number unless it has an exponent.
      if (!value.is(Value::Type::Number) || !std::isfinite(value.number()) ||
          to_text(runtime, value).find(u'e') != std::u16string_view::npos) {
        runtime.refuse("%i, %f or %o with anything but an everyday number", "use %d, %s or %O");
      }
      return inspect(runtime, letter == 'i' ? std::trunc(value.number()) : value.number());
    default: return std::nullopt;
  }
}

/// Fills the placeholders of the first argument, and takes the arguments that it used off `rest`.
std::u16string fill_placeholders(Runtime& runtime, std::u16string_view pattern,
                                 std::span<const Value>& rest) {
  std::u16string out;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char16_t letter = pattern[at] == '%' && at + 1 < pattern.size() ? pattern[at + 1] : u'\0';
    const std::optional<std::u16string> filled =
        rest.empty() ? std::nullopt : substitute(runtime, letter, rest.front());
    if (filled) rest = rest.subspan(1);
    out += filled ? *filled : pattern.substr(at, 1);
    if (filled || letter == '%') ++at;
  }
  return out;
}

struct Formatted {
  std::string text;
  /// Where the text of its objects begins and ends.
  std::pair<std::size_t, std::size_t> objects;
};

/// As Node's util.format.
Formatted format_arguments(const Call& call) {
  Runtime& runtime = runtime_of(call);
  Formatted out;
  const auto append = [&](std::u16string_view text, std::span<const Value> values) {
    const std::size_t start = out.text.size();
    append_utf8(out.text, text);
    if (std::ranges::any_of(values, [](Value value) { return !value.is_primitive(); }))
      out.objects = {out.objects.second == 0 ? start : out.objects.first, out.text.size()};
  };
  std::span<const Value> rest = call.arguments;
  const bool has_pattern = rest.size() > 1 && call[0].is(Value::Type::String);
  if (has_pattern) {
    rest = rest.subspan(1);
    const std::u16string filled = fill_placeholders(runtime, to_text(runtime, call[0]), rest);
    append(filled, call.arguments.first(call.arguments.size() - rest.size()));
  }
  for (const Value& value : rest) {
    if (&value != call.arguments.data()) out.text += ' ';
    if (value.is(Value::Type::String)) {
      runtime.budget.spend_steps(value.string()->length);
      append_utf8(out.text, runtime.heap.text(value.string()));
    } else {
      append(inspect(runtime, value), {&value, 1});
    }
  }
  return out;
}

Completion log(const Call& call) {
  if (call.arguments.size() == 1 && call[0].is(Value::Type::String)) {
    call.realm.budget.spend_steps(call[0].string()->length);
    call.realm.recorder.log(to_utf8(call.realm.heap.text(call[0].string())), {});
    return {};
  }
  Formatted formatted = format_arguments(call);
  if (formatted.objects.second != 0) runtime_of(call).note_logged_object();
  runtime_of(call).recorder.log(std::move(formatted.text), formatted.objects);
  return {};
}

Completion warn(const Call& call) {
  runtime_of(call).warn(format_arguments(call).text);
  return {};
}

const Blueprint& console_namespace() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .methods("log info debug", 0, log)
                                         .methods("warn error", 0, warn)
                                         .closed("console");
  return blueprint;
}

}  // namespace

void add_console_globals(Blueprint& global) { global.intrinsic("console", console_namespace); }

}  // namespace loopcheck
