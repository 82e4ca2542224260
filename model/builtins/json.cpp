#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/runtime/builtins.hpp"
#include "model/runtime/inspect.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

class JsonWriter {
 public:
  JsonWriter(Runtime& runtime, std::u16string_view indent) : runtime_(runtime), indent_(indent) {}

  static bool has_form(Value value) { return !value.is_undefined() && !is_callable(value); }

  void write(Value value) {
    runtime_.budget.spend_steps(20);
    if (out.size() > kMaxStringLength) throw OverBudget{Resource::StringLength};
    if (!has_form(value) || (value.is(Value::Type::Number) && !std::isfinite(value.number()))) {
      out += u"null";
    } else if (value.is(Value::Type::String)) {
      write_string(runtime_.heap.text(value.string()));
    } else if (value.is_primitive()) {
      out += to_text(runtime_, value);
    } else {
      write_object(value);
    }
  }

  std::u16string out;

 private:
  void write_string(std::u16string_view text) {
    runtime_.budget.spend_steps(text.size());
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
    if (is_host_class(class_of(value)))
      refuse_use_of(runtime_, class_of(value), "JSON.stringify of");
    if (value.object()->find("toJSON"_name) != nullptr)
      runtime_.refuse("`toJSON`", "call it yourself");
    if (std::ranges::find(path_, value.object()) != path_.end()) {
      runtime_.raise("TypeError"_name, "Converting circular structure to JSON");
    }
    if (path_.size() >= kMaxValueDepth) throw OverBudget{Resource::ValueDepth};
    const Array* array = as<Array>(value);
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
        write(array->at(index));
      }
    } else {
      for (const auto& [key, item] : named_entries(runtime_, *value.object())) {
        if (!has_form(item)) continue;
        start_entry();
        write_string(runtime_.symbols.text(key));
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

  Runtime& runtime_;
  std::u16string_view indent_;
  std::vector<const Object*> path_;
};

Completion stringify(const Call& call) {
  if (!call[1].is_primitive()) call.runtime.refuse("a replacer", "pass null");
  constexpr std::u16string_view kWidestIndent = u"          ";
  std::u16string_view indent;
  if (call[2].is(Value::Type::String))
    indent = to_text(call.runtime, call[2]).substr(0, kWidestIndent.size());
  if (call[2].is(Value::Type::Number) && call[2].number() >= 1) {
    indent = kWidestIndent.substr(0, static_cast<std::size_t>(std::min(call[2].number(), 10.0)));
  }
  const std::optional<std::u16string> json = to_json(call.runtime, call[0], indent);
  return {json ? Value(call.runtime.heap.string(*json)) : Value()};
}

}  // namespace

std::optional<std::u16string> to_json(Runtime& runtime, Value value, std::u16string_view indent) {
  if (!JsonWriter::has_form(value)) return std::nullopt;
  JsonWriter writer(runtime, indent);
  writer.write(value);
  return std::move(writer.out);
}

void add_json_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global).space("JSON"_name, Class::Json);
  Members(all, Class::Json).function("stringify"_name, stringify);
}

}  // namespace loopcheck
