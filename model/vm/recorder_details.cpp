// What only a detailed trace records: calls, throws, promises and captured variables.
#include <fmt/format.h>

#include <algorithm>

#include "model/syntax/print.hpp"
#include "model/text.hpp"
#include "model/vm/operations.hpp"
#include "model/vm/realm.hpp"

namespace loopcheck {
namespace {

constexpr std::size_t kMostVariablesShown = 24;
constexpr std::size_t kLongestString = 60;
constexpr std::size_t kMostPartsShown = 4;

/// Flattening the whole would use up the run's memory.
std::u16string start_of(const String& string, std::size_t length) {
  std::u16string text;
  for (std::vector parts{&string}; !parts.empty() && text.size() < length;) {
    const String& part = *parts.back();
    parts.pop_back();
    if (part.left == nullptr) {
      text += std::u16string_view(part.characters, part.length).substr(0, length);
    } else {
      parts.insert(parts.end(), {part.right, part.left});
    }
  }
  return text;
}

/// Without what the compiler has captured for itself.
template <class Use>
void for_each_variable(const Closure& closure, Use use) {
  const Executable& unit = *closure.unit;
  std::vector<const Cell*> seen;
  for (std::size_t index = 0;
       index < closure.code->capture_count && seen.size() < kMostVariablesShown; ++index) {
    const std::u16string_view name =
        unit.program->symbols.text(unit.captures[closure.code->first_capture + index].name);
    const Cell* cell = closure.captures[index];
    if (name.starts_with(u'%') || name.starts_with(u'#') || name == u"this" ||
        name == u"new.target" || std::ranges::count(seen, cell) > 0)
      continue;
    use(name, seen.emplace_back(cell));
  }
}

}  // namespace

std::string Recorder::name_of(const Closure& closure) const {
  const FunctionCode& code = *closure.code;
  if (&code == realm_.executable.functions.data()) return "the script";
  return fmt::format("{} (line {})", code.name == Symbol{} ? "a function" : realm_.utf8(code.name),
                     (*closure.unit->program)[code.node].position.line);
}

std::string Recorder::brief(Value value, bool is_nested) const {
  if (value.is(Value::Type::Hole)) return is_nested ? "empty" : "not yet initialized";
  if (value.is(Value::Type::Accessor)) return "a getter";
  if (value.is(Value::Type::Symbol)) return "a symbol";
  if (value.is(Value::Type::Number)) return number_to_string(value.number());
  if (value.is(Value::Type::Boolean)) return value.boolean() ? "true" : "false";
  if (value.is_nullish()) return value.is_undefined() ? "undefined" : "null";
  if (value.is(Value::Type::String)) {
    const std::u16string start = start_of(*value.string(), kLongestString + 1);
    return string_literal(start.substr(0, kLongestString)) +
           (start.size() > kLongestString ? "..." : "");
  }
  if (const auto* promise = as<PromiseObject>(value)) return trace_.describe_promise(promise->id);
  if (const auto* closure = as<Closure>(value);
      closure != nullptr && closure->unit == &realm_.executable)
    return name_of(*closure);
  if (is_callable(value)) return "a built-in function";
  if (as<Error>(value) != nullptr) {
    const Property* message = value.object()->entry("message"_name);
    return "an error" + (message == nullptr || is_nested ? "" : ", " + brief(message->value, true));
  }
  auto* array = as<Array>(value);
  if (array == nullptr && value.object()->brand != &Object::kBrand) return "a built-in object";
  if (is_nested) return array != nullptr ? "[...]" : "{...}";

  std::string parts;
  const std::size_t count = array != nullptr ? array->size() : value.object()->entries().size();
  for (std::size_t index = 0; index < std::min(count, kMostPartsShown); ++index) {
    const Property* property = array != nullptr ? nullptr : &value.object()->entries()[index];
    if (property != nullptr && property->value.is(Value::Type::Hole)) continue;
    parts +=
        (parts.empty() ? "" : ", ") +
        (property == nullptr ? brief(array->items()[index], true)
                             : realm_.utf8(property->key) + ": " + brief(property->value, true));
  }
  if (count > kMostPartsShown) parts += ", ...";
  return array != nullptr ? "[" + parts + "]" : "{" + parts + "}";
}

void Recorder::call(const Closure& closure, std::uint32_t site) {
  record(EventKind::Call, current_, add_label(name_of(closure)));
  last_line() = site;
}

void Recorder::leave(EventKind how, const Closure& closure, std::uint32_t line) {
  record(how, current_, add_label(name_of(closure)));
  last_line() = line;
}

void Recorder::record_raise(Value thrown) {
  record(EventKind::Raise, current_, add_label(brief(thrown)));
}

void Recorder::record_promise() {
  const std::string maker = realm_.machine.running_expression();
  std::string name =
      fmt::format("{} (line {})", maker.empty() ? "an adoption" : maker, line(current_));
  if (const int count = ++promises_named_[name]; count > 1) name += fmt::format(" #{}", count);
  trace_.details.promises.push_back({std::move(name)});
  record(EventKind::Make, current_, static_cast<PromiseId>(trace_.details.promises.size() - 1));
}

void Recorder::note_bindings(const Closure& closure) {
  if (closure.unit != &realm_.executable) return;
  const auto [label, is_new_code] = closure_labels_.try_emplace(closure.code);
  if (is_new_code) label->second = add_label(name_of(closure));
  std::vector<Details::Binding>& all = trace_.details.bindings;
  for_each_variable(closure,
                    [&, name_label = label->second](std::u16string_view name, const Cell* cell) {
                      const auto [binding, is_new] = bindings_.try_emplace(cell, all.size());
                      if (is_new) all.push_back({to_utf8(name)});
                      all[binding->second].closures.emplace_back(trace_.events.size(), name_label);
                    });
}

void Recorder::note_scope() {
  Details::Scope scope;
  if (const Closure* running = realm_.machine.running_closure()) {
    for_each_variable(*running, [&](std::u16string_view /*name*/, const Cell* cell) {
      scope.emplace_back(bindings_.at(cell), brief(cell->value));
    });
  }
  auto& scopes = trace_.details.scopes;
  if (scopes.empty() ? scope.empty() : scopes.back().second == scope) return;
  realm_.budget.spend_memory(scope.size() * (sizeof scope[0] + kLongestString));
  scopes.emplace_back(trace_.events.size() - 1, std::move(scope));
}

}  // namespace loopcheck
