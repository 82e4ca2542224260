#include "model/vm/inspect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/text.hpp"
#include "model/vm/builtins/collections.hpp"
#include "model/vm/operations.hpp"
#include "model/vm/realm.hpp"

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

/// A property's text if it is a stored string, so that no code of the program runs.
Text plain_text(Realm& realm, Object& object, Symbol key) {
  const std::optional<Property> found = find_property(realm, &object, key);
  return found && found->value.is(Type::String) ? Text(realm.heap.text(found->value.string()))
                                                : u"";
}

Text error_text(Realm& realm, Object& error) {
  const Text name = plain_text(realm, error, "name"_name);
  const Text message = plain_text(realm, error, "message"_name);
  return name + (name.empty() || message.empty() ? u"" : u": ") + message;
}

class Inspector {
 public:
  Inspector(Realm& realm, int max_depth) : realm_(realm), max_depth_(max_depth) {}

  Text show(Value value) {
    if (value.is(Type::Accessor)) return show_accessor(*value.accessor());
    Text text = value.is_primitive() ? show_primitive(value) : show_object(value);
    realm_.budget.spend_steps(20 + text.size());
    return text;
  }

 private:
  std::size_t indent() const { return 2 * path_.size(); }

  Text show_primitive(Value value) {
    if (value.is(Type::Number) && value.number() == 0 && std::signbit(value.number())) return u"-0";
    if (value.is(Type::Symbol)) return describe_symbol(realm_, value.symbol());
    std::u16string_view text = to_text(realm_, value);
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

  static Text show_accessor(const Accessor& accessor) {
    if (accessor.setter.is_undefined())
      return accessor.getter.is_undefined() ? u"undefined" : u"[Getter]";
    return accessor.getter.is_undefined() ? u"[Setter]" : u"[Getter/Setter]";
  }

  /// The name of the nearest constructor that the object is an instance of. Nothing without a
  /// prototype.
  std::optional<Text> class_name(Object& object) {
    for (Object* holder = object.prototype; holder != nullptr; holder = holder->prototype) {
      const std::optional<Property> maker = own_property(realm_, *holder, "constructor"_name);
      if (!maker || !maker->value.is(Type::Object) || !is_callable(maker->value)) continue;
      if (Text name = plain_text(realm_, *maker->value.object(), "name"_name); !name.empty())
        return name;
    }
    return std::nullopt;
  }

  /// What stands before the braces of a function or an error.
  Text heading(Object& object) {
    if (as<Error>(&object) != nullptr) {
      Text text = error_text(realm_, object);
      const Text name = plain_text(realm_, object, "name"_name);
      // Node puts in the name of a subclass that has not named itself.
      if (const Text maker = class_name(object).value_or(u"");
          name == u"Error" && maker.ends_with(name))
        text.replace(0, name.size(), maker);
      return path_.empty() ? text : u"[" + text + u"]";
    }
    if (!object.is_callable) return {};
    const Text name = plain_text(realm_, object, "name"_name);
    const Closure* closure = as<Closure>(&object);
    if (closure != nullptr && closure->code->is_class) {
      const Text parent = closure->code->is_derived && object.prototype != nullptr
                              ? plain_text(realm_, *object.prototype, "name"_name)
                              : u"";
      return u"[class " + (name.empty() ? u"(anonymous)" : name) +
             (parent.empty() ? u"" : u" extends " + parent) + u"]";
    }
    return u"[" + class_name(object).value_or(u"Function") +
           (name.empty() ? u" (anonymous)" : u": " + name) + u"]";
  }

  /// As `Map(2) `, `Object [Generator] ` or nothing.
  Text type_of(Object& object) {
    const std::optional<Text> name = class_name(object);
    if (!name) return u"[Object: null prototype] ";
    if (const Array* array = as<Array>(&object))
      return array->kind == Array::Kind::Array ? u"" : u"[Arguments] ";
    Text text = *name;
    if (const Collection* collection = as<Collection>(&object))
      text += to_utf16(fmt::format("({})", collection->places.size()));
    const std::optional<Property> own_tag = own_property(realm_, object, "Symbol.toStringTag"_name);
    const Text tag = own_tag && own_tag->attributes.enumerable
                         ? u""
                         : plain_text(realm_, object, "Symbol.toStringTag"_name);
    if (!tag.empty() && tag != name) text += u" [" + tag + u"]";
    return text == u"Object" ? u"" : text + u" ";
  }

  std::vector<Text> show_contents(Object& object) {
    if (const Array* array = as<Array>(&object)) return show_items(*array);
    if (const PromiseObject* promise = as<PromiseObject>(&object)) return {show_state(*promise)};
    std::vector<Text> entries;
    if (const Collection* collection = as<Collection>(&object)) {
      if (collection->places.size() > kMostItems)
        realm_.refuse("logging so large a Map or Set", "log its size");
      for (const auto& [key, item] : collection->entries) {
        if (!key.is(Type::Hole))
          entries.push_back(collection->is_map ? show(key) + u" => " + show(item) : show(key));
      }
    }
    return entries;
  }

  Text show_object(Value value) {
    Object& object = *value.object();
    if (is_opaque(object))
      realm_.refuse("logging a Date, an object of the host or the result of simulated I/O",
                    "log one of its properties");
    if (std::ranges::find(path_, &object) != path_.end()) {
      if (cycle_number(object) == 0) cycle_heads_.push_back(&object);
      return to_utf16(fmt::format("[Circular *{}]", cycle_number(object)));
    }

    Text prefix = heading(object);
    const auto* array = as<Array>(value);
    const Text opener = (prefix.empty() ? type_of(object) : u"") + (array != nullptr ? u"[" : u"{");
    const std::vector<Symbol> keys = shown_keys(object);
    const bool has_contents =
        (array != nullptr && array->size() > 0) || as<PromiseObject>(value) != nullptr ||
        (as<Collection>(value) != nullptr && !as<Collection>(value)->places.empty());
    if (keys.empty() && !has_contents)
      return prefix.empty() ? opener + (array != nullptr ? u"]" : u"}") : prefix;
    if (std::ssize(path_) > max_depth_)
      return u"[" + class_name(object).value_or(u"Object: null prototype") + u"]";

    path_.push_back(&object);
    std::vector<Text> entries = show_contents(object);
    for (const Symbol key : keys)
      entries.push_back(show_key(key) + u": " + show(object.entry(key)->value));
    path_.pop_back();

    if (const std::size_t number = cycle_number(object); number != 0) {
      prefix = to_utf16(fmt::format("<ref *{}>{}", number, prefix.empty() ? "" : " ")) + prefix;
    }
    return lay_out(std::move(entries), prefix, opener, array);
  }

  std::vector<Symbol> shown_keys(Object& object) {
    if (object.entries().empty()) return {};
    std::vector<Symbol> keys = own_keys(realm_, object, true);
    // An array's elements are not among its entries, and an error's heading has said these two.
    std::erase_if(keys, [&](Symbol key) {
      return object.entry(key) == nullptr ||
             (as<Error>(&object) != nullptr && (key == "name"_name || key == "message"_name));
    });
    return keys;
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
    const std::u16string_view text = realm_.symbols.text(key);
    if (realm_.symbols.kind(key) != SymbolKind::Text) {
      realm_.note_inexact_output(
          "the program logs a symbol as a key, which Node 20 puts in brackets");
      return describe_symbol(realm_, key);
    }
    const bool is_plain = is_identifier_name(text) && std::ranges::none_of(text, [](char16_t unit) {
                            return unit == '$' || unit > 'z';
                          });
    return is_plain ? Text(text) : quoted(text);
  }

  std::vector<Text> show_items(const Array& array) {
    realm_.budget.spend_steps(array.size());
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

  Text lay_out(std::vector<Text> entries, const Text& prefix, const Text& opener,
               const Array* array) const {
    const std::size_t count = entries.size();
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

  Realm& realm_;
  int max_depth_;
  /// The objects being shown, outermost first.
  std::vector<const Object*> path_;
  std::vector<const Object*> cycle_heads_;
};

}  // namespace

std::u16string inspect(Realm& realm, Value value, int max_depth) {
  return Inspector(realm, max_depth).show(value);
}

std::string describe_thrown(Realm& realm, Value value) {
  if (value.is(Type::String)) return to_utf8(to_text(realm, value));
  if (as<Error>(value) != nullptr) return to_utf8(error_text(realm, *value.object()));
  try {
    return to_utf8(inspect(realm, value, 0));
  } catch (const InputError&) {
    return "[object]";
  }
}

}  // namespace loopcheck
