#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"
#include "model/vm/realm.hpp"

namespace loopcheck {
namespace {

class JsonWriter {
 public:
  JsonWriter(Realm& realm, std::u16string_view indent) : realm_(realm), indent_(indent) {}

  static bool has_form(Value value) {
    return !value.is_undefined() && !value.is(Value::Type::Symbol) && !is_callable(value);
  }

  /// What stands for a value, given its key.
  Value converted(Value value, Value key) {
    if (value.is_primitive() || is_callable(value)) return value;
    const Value convert = get(realm_, value, "toJSON"_name);
    return is_callable(convert) ? realm_.call(convert, value, {to_string(realm_, key)}) : value;
  }

  void write(Value value) {
    realm_.budget.spend_steps(20);
    if (out.size() > kMaxStringLength) throw OverBudget{Resource::StringLength};
    if (!has_form(value) || (value.is(Value::Type::Number) && !std::isfinite(value.number()))) {
      out += u"null";
    } else if (value.is(Value::Type::String)) {
      write_string(realm_.heap.text(value.string()));
    } else if (value.is_primitive()) {
      out += to_text(realm_, value);
    } else {
      write_object(value);
    }
  }

  std::u16string out;

 private:
  void write_string(std::u16string_view text) {
    realm_.budget.spend_steps(text.size());
    out += u'"';
    while (!text.empty()) {
      const std::u16string_view units = code_point_at(text, 0);
      if (const std::size_t named = std::u16string_view(u"\b\t\n\f\r\"\\").find(units[0]);
          named != std::u16string_view::npos) {
        out += {u'\\', u"btnfr\"\\"[named]};
      } else if (units[0] < 0x20 || (units.size() == 1 && (units[0] & 0xF800) == 0xD800)) {
        out += to_utf16(fmt::format("\\u{:04x}", static_cast<unsigned>(units[0])));
      } else {
        out += units;
      }
      text.remove_prefix(units.size());
    }
    out += u'"';
  }

  void write_object(Value value) {
    if (std::ranges::find(path_, value.object()) != path_.end()) {
      realm_.raise("TypeError"_name, "Converting circular structure to JSON");
    }
    if (path_.size() >= kMaxValueDepth) throw OverBudget{Resource::ValueDepth};
    const Array* array = as_true_array(value);
    out += array != nullptr ? u'[' : u'{';
    path_.push_back(value.object());
    bool is_empty = true;
    const auto start_entry = [&] {
      if (!std::exchange(is_empty, false)) out += u',';
      new_line();
    };
    if (array != nullptr) {
      for (std::size_t index = 0; index < array->size(); ++index) {
        start_entry();
        write(converted(array->at(index), Value::count(index)));
      }
    } else {
      for (const auto& [key, stored] : own_entries(realm_, value)) {
        const Value item = converted(stored, realm_.string(key));
        if (!has_form(item)) continue;
        start_entry();
        write_string(realm_.symbols.text(key));
        out += indent_.empty() ? u":" : u": ";
        write(item);
      }
    }
    path_.pop_back();
    if (!is_empty) new_line();
    out += array != nullptr ? u']' : u'}';
  }

  void new_line() {
    if (indent_.empty()) return;
    out += u'\n';
    for (std::size_t level = 0; level < path_.size(); ++level) out += indent_;
  }

  Realm& realm_;
  std::u16string_view indent_;
  std::vector<const Object*> path_;
};

Completion stringify(const Call& call) {
  if (!call[1].is_primitive()) call.realm.refuse("a replacer", "pass null");
  constexpr std::u16string_view kWidestIndent = u"          ";
  std::u16string_view indent;
  if (call[2].is(Value::Type::String))
    indent = to_text(call.realm, call[2]).substr(0, kWidestIndent.size());
  if (call[2].is(Value::Type::Number) && call[2].number() >= 1) {
    indent = kWidestIndent.substr(0, static_cast<std::size_t>(std::min(call[2].number(), 10.0)));
  }
  const std::optional<std::u16string> json = to_json(call.realm, call[0], indent);
  return {json ? Value(call.realm.heap.string(*json)) : Value()};
}

}  // namespace

std::optional<std::u16string> to_json(Realm& realm, Value value, std::u16string_view indent) {
  JsonWriter writer(realm, indent);
  value = writer.converted(value, realm.string(""_name));
  if (!JsonWriter::has_form(value)) return std::nullopt;
  writer.write(value);
  return std::move(writer.out);
}

const Blueprint& json_namespace() {
  static const Blueprint blueprint =
      Blueprint(object_prototype).method("stringify", 3, stringify).tag("JSON").closed("JSON");
  return blueprint;
}

}  // namespace loopcheck
