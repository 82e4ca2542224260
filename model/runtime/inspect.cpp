#include "model/runtime/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

using Text = std::u16string;
using Type = Value::Type;

// The figures in this file are those of Node's default layout.
constexpr std::size_t kLineWidth = 80;
constexpr std::size_t kMostItems = 100;
constexpr std::size_t kMostCharacters = 10'000;

Text counted(std::size_t count, std::string_view noun) {
  return to_utf16(fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"));
}

Text quoted(std::u16string_view text) {
  const auto has = [&](std::u16string_view part) { return text.find(part) != Text::npos; };
  char16_t quote = '\'';
  if (has(u"'") && !has(u"\"")) {
    quote = '"';
  } else if (has(u"'") && !has(u"`") && !has(u"${")) {
    quote = '`';
  }
  Text out(1, quote);
  while (!text.empty()) {
    const std::u16string_view units = code_point_at(text, 0);
    const unsigned unit = units[0];
    if (const std::size_t named = std::u16string_view(u"\b\t\n\f\r").find(units[0]);
        named != Text::npos) {
      out += {u'\\', u"btnfr"[named]};
    } else if (unit < 0x20 || (unit >= 0x7F && unit <= 0x9F)) {
      out += to_utf16(fmt::format("\\x{:02X}", unit));
    } else if (units.size() == 1 && (unit & 0xF800) == 0xD800) {
      out += to_utf16(fmt::format("\\u{:04x}", unit));
    } else {
      if (unit == quote || unit == '\\') out += u'\\';
      out += units;
    }
    text.remove_prefix(units.size());
  }
  return out + quote;
}

/// Lays out the first `count` entries in aligned columns, if they are short and alike enough.
std::vector<Text> in_columns(const std::vector<Text>& entries, std::size_t count,
                             std::size_t indent, bool aligns_right) {
  std::vector<std::size_t> widths(count);
  std::ranges::transform(std::span(entries).first(count), widths.begin(), display_width);
  const std::size_t cell = std::ranges::max(widths) + 2;
  const auto total = static_cast<double>(std::accumulate(widths.begin(), widths.end(), 2 * count));
  if (cell * 3 + indent >= kLineWidth || (total / static_cast<double>(cell) <= 5 && cell > 8))
    return entries;

  // Aims at a square block, where a character is 2.5 times as high as it is wide.
  const double slack =
      std::sqrt(static_cast<double>(cell) - total / static_cast<double>(entries.size()));
  const double effective = std::max(static_cast<double>(cell) - 3 - slack, 1.0);
  const auto square = static_cast<std::size_t>(
      std::lround(std::sqrt(2.5 * effective * static_cast<double>(count)) / effective));
  const std::size_t columns = std::min({square, (kLineWidth - indent) / cell, std::size_t{12}});
  if (columns <= 1) return entries;

  std::vector<std::size_t> column_widths(columns);
  for (std::size_t index = 0; index < count; ++index) {
    column_widths[index % columns] = std::max(column_widths[index % columns], widths[index]);
  }
  std::vector<Text> rows;
  for (std::size_t index = 0; index < count; ++index) {
    if (index % columns == 0) rows.emplace_back();
    const bool ends_row = index % columns == columns - 1 || index == count - 1;
    const Text padding(column_widths[index % columns] - widths[index], u' ');
    rows.back() += aligns_right ? padding + entries[index] : entries[index];
    if (!ends_row) rows.back() += aligns_right ? u", " : u", " + padding;
  }
  rows.insert(rows.end(), entries.begin() + static_cast<std::ptrdiff_t>(count), entries.end());
  return rows;
}

class Inspector {
 public:
  Inspector(Runtime& runtime, int max_depth) : runtime_(runtime), max_depth_(max_depth) {}

  Text show(Value value) {
    Text text = value.is_primitive() ? show_primitive(value) : show_object(value);
    runtime_.budget.spend_steps(20 + text.size());
    return text;
  }

 private:
  std::size_t indent() const { return 2 * path_.size(); }

  Text show_primitive(Value value) {
    if (value.is(Type::Number) && value.number() == 0 && std::signbit(value.number())) return u"-0";
    std::u16string_view text = to_text(runtime_, value);
    if (!value.is(Type::String)) return Text(text);
    Text trailer;
    if (text.size() > kMostCharacters) {
      trailer = u"... " + counted(text.size() - kMostCharacters, "more character");
      text = text.substr(0, kMostCharacters);
    }
    if (text.size() + indent() + 4 <= kLineWidth) return quoted(text);
    Text out;
    while (!text.empty()) {
      const std::size_t line = std::min(text.find(u'\n'), text.size() - 1) + 1;
      out +=
          (out.empty() ? u"" : u" +\n" + Text(indent() + 2, u' ')) + quoted(text.substr(0, line));
      text.remove_prefix(line);
    }
    return out + trailer;
  }

  /// What stands before the braces of a function or an error.
  Text heading(Value value) {
    if (class_of(value) == Class::Error) {
      const Text text(to_text(runtime_, value));
      return path_.empty() ? text : u"[" + text + u"]";
    }
    if (!is_callable(value)) return {};
    const Closure* closure = as<Closure>(value);
    Symbol name = closure != nullptr ? closure->code->name : Symbol{};
    if (value.is(Type::Builtin)) name = value.builtin()->name;
    const Text kind =
        closure != nullptr && closure->code->is_async ? u"[AsyncFunction" : u"[Function";
    return kind + (name == Symbol{} ? u" (anonymous)" : u": " + Text(runtime_.symbols.text(name))) +
           u"]";
  }

  Text show_object(Value value) {
    const Class type = class_of(value);
    if (value.is(Type::Builtin) && is_callable(value)) return heading(value);
    if (is_host_class(type)) refuse_use_of(runtime_, type, "logging");
    Object& object = *value.object();
    if (std::ranges::find(path_, &object) != path_.end()) {
      if (cycle_number(object) == 0) cycle_heads_.push_back(&object);
      return to_utf16(fmt::format("[Circular *{}]", cycle_number(object)));
    }

    Text prefix = heading(value);
    const auto properties = named_entries(runtime_, object);
    auto* array = as<Array>(value);
    if (properties.empty() && type != Class::Promise && (array == nullptr || array->size() == 0)) {
      if (!prefix.empty()) return prefix;
      return array != nullptr ? u"[]" : u"{}";
    }
    if (std::ssize(path_) > max_depth_) {
      if (!prefix.empty()) return type == Class::Error ? u"[Error]" : u"[Function]";
      if (type == Class::Promise) return u"[Promise]";
      return array != nullptr ? u"[Array]" : u"[Object]";
    }

    path_.push_back(&object);
    std::vector<Text> entries = array != nullptr ? show_items(*array) : std::vector<Text>();
    if (const PromiseObject* promise = as<PromiseObject>(value))
      entries.push_back(show_state(*promise));
    for (const auto& [key, item] : properties)
      entries.push_back(show_key(key) + u": " + show(item));
    path_.pop_back();

    if (const std::size_t number = cycle_number(object); number != 0) {
      prefix = to_utf16(fmt::format("<ref *{}>{}", number, prefix.empty() ? "" : " ")) + prefix;
    }
    return lay_out(std::move(entries), prefix, type == Class::Promise ? u"Promise {" : u"{", array);
  }

  std::size_t cycle_number(const Object& object) const {
    const auto found = std::ranges::find(cycle_heads_, &object);
    return found == cycle_heads_.end() ? 0
                                       : static_cast<std::size_t>(found - cycle_heads_.begin()) + 1;
  }

  Text show_state(const PromiseObject& promise) {
    if (!promise.settled) return u"<pending>";
    return (promise.outcome.threw ? u"<rejected> " : u"") + show(promise.outcome.value);
  }

  Text show_key(Symbol key) const {
    const std::u16string_view text = runtime_.symbols.text(key);
    const bool is_plain = is_identifier_name(text) && std::ranges::none_of(text, [](char16_t unit) {
                            return unit == '$' || unit > 'z';
                          });
    return is_plain ? Text(text) : quoted(text);
  }

  std::vector<Text> show_items(const Array& array) {
    runtime_.budget.spend_steps(array.size());
    std::vector<Text> entries;
    std::size_t index = 0;
    while (index < array.size() && entries.size() < kMostItems) {
      const std::size_t start = index++;
      while (!array.has(start) && index < array.size() && !array.has(index)) ++index;
      entries.push_back(array.has(start) ? show(array.at(start))
                                         : u"<" + counted(index - start, "empty item") + u">");
    }
    if (index < array.size())
      entries.push_back(u"... " + counted(array.size() - index, "more item"));
    return entries;
  }

  Text lay_out(std::vector<Text> entries, const Text& prefix, Text opener,
               const Array* array) const {
    const std::size_t count = entries.size();
    if (array != nullptr) opener = u"[";
    if (array != nullptr && count > 6) {
      bool all_numbers = true;
      for (std::size_t index = 0; index < count; ++index)
        all_numbers &= array->at(index).is(Type::Number);
      entries = in_columns(entries, count > kMostItems ? count - 1 : count, indent(), all_numbers);
    }
    std::size_t width = 2 * count + indent() + opener.size() + prefix.size() + 10;
    bool has_line_break = prefix.find(u'\n') != Text::npos;
    for (const Text& entry : entries) {
      width += entry.size();
      has_line_break |= entry.find(u'\n') != Text::npos;
    }
    const bool fits = entries.size() == count && width <= kLineWidth && !has_line_break;
    const Text outer = fits ? u" " : u"\n" + Text(indent(), u' ');
    const Text inner = fits ? outer : outer + u"  ";
    Text out = prefix.empty() ? opener : prefix + u" " + opener;
    for (const Text& entry : entries)
      out.append(&entry == entries.data() ? u"" : u",").append(inner).append(entry);
    return out + outer + (array != nullptr ? u"]" : u"}");
  }

  Runtime& runtime_;
  int max_depth_;
  /// The objects being shown, outermost first.
  std::vector<const Object*> path_;
  std::vector<const Object*> cycle_heads_;
};

}  // namespace

std::u16string inspect(Runtime& runtime, Value value, int max_depth) {
  return Inspector(runtime, max_depth).show(value);
}

std::string describe_thrown(Runtime& runtime, Value value) {
  const auto is_primitive = [&](Symbol key) { return get(runtime, value, key).is_primitive(); };
  if (value.is_primitive() ||
      (as<Error>(value) != nullptr && is_primitive("name"_name) && is_primitive("message"_name))) {
    return to_utf8(to_text(runtime, value));
  }
  try {
    return to_utf8(inspect(runtime, value, 0));
  } catch (const InputError&) {
    return "[object]";
  }
}

}  // namespace loopcheck
