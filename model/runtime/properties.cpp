#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

using Type = Value::Type;

/// The members that real JavaScript gives a class, apart from those that are built in here.
/// Reading one is refused, because undefined would be a wrong answer.
std::u16string_view missing_members(Class type) {
  switch (type) {
    case Class::Array:
      return u" at copyWithin entries every find findIndex findLast findLastIndex flat flatMap "
             u"keys "
             u"lastIndexOf reduceRight reverse some sort splice toReversed toSorted toSpliced "
             u"values with ";
    case Class::String:
      return u" at charAt charCodeAt codePointAt concat endsWith startsWith isWellFormed "
             u"lastIndexOf localeCompare match "
             u"matchAll normalize padEnd padStart replace replaceAll search split substr substring "
             u"toLocaleLowerCase toLocaleUpperCase toLowerCase toUpperCase toWellFormed trimEnd "
             u"trimLeft "
             u"trimRight trimStart anchor big blink bold fixed fontcolor fontsize italics link "
             u"small "
             u"strike sub sup ";
    case Class::Number: return u" toExponential toPrecision ref unref hasRef refresh ";
    case Class::Closure:
    case Class::NativeClosure:
    case Class::Function: return u" arguments caller length name prototype ";
    case Class::Error: return u" stack ";
    default: return u"";
  }
}

/// `words` starts and ends with a space.
bool has_word(std::u16string_view words, std::u16string_view word) {
  for (std::size_t at = 0; (at = words.find(word, at + 1)) != std::u16string_view::npos;) {
    if (words[at - 1] == ' ' && words[at + word.size()] == ' ') return true;
  }
  return false;
}

bool exists_in_real_javascript(Class type, std::u16string_view key) {
  constexpr std::u16string_view kOfEveryObject =
      u" __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ constructor "
      u"hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf ";
  if (!is_identifier_name(key)) return false;
  return has_word(kOfEveryObject, key) || has_word(missing_members(type), key);
}

std::optional<std::size_t> array_index(Runtime& runtime, Value key) {
  double number = -1;
  if (key.is(Type::Number)) {
    number = key.number();
  } else if (key.is(Type::String) && key.string()->length <= 10) {
    const std::u16string_view text = runtime.heap.text(key.string());
    if (text.empty() || text[0] > '9') return std::nullopt;
    if (to_utf16(number_to_string(string_to_number(text))) == text) number = string_to_number(text);
  }
  if (number < 0 || number >= UINT32_MAX || number != std::trunc(number)) return std::nullopt;
  return static_cast<std::size_t>(number);
}

Symbol to_key(Runtime& runtime, Value key) { return runtime.intern(to_string(runtime, key)); }

void require_in_profile(Runtime& runtime, const Builtin& builtin) {
  if (builtin.profiles.has(runtime.profile)) return;
  runtime.refuse(
      fmt::format("`{}` in the {} profile", runtime.utf8(builtin.name), name_of(runtime.profile)),
      "remove it, or choose another --profile");
}

Value read(Runtime& runtime, const Builtin& builtin, Value object) {
  require_in_profile(runtime, builtin);
  if (builtin.role != Role::Getter) return &builtin;
  return builtin.function({runtime, &builtin, object, {}}).value;
}

void write(Runtime& runtime, const Builtin& setter, Value object, Value value) {
  require_in_profile(runtime, setter);
  setter.function({runtime, &setter, object, {&value, 1}});
}

void require_object(Runtime& runtime, Value object, Symbol key, const char* verb,
                    const char* doing) {
  if (!object.is_nullish()) return;
  runtime.raise("TypeError"_name, fmt::format("Cannot {} properties of {} ({} '{}')", verb,
                                              object.is_undefined() ? "undefined" : "null", doing,
                                              runtime.utf8(key)));
}

bool is_extensible(Value object) {
  return object.is(Type::Object) && !is_host_class(object.object()->type);
}

}  // namespace

Class class_of(Value value) {
  switch (value.type()) {
    case Type::String: return Class::String;
    case Type::Number: return Class::Number;
    case Type::Object: return value.object()->type;
    case Type::Builtin:
      return value.builtin()->members == Class::None ? Class::Function : value.builtin()->members;
    default: return Class::None;
  }
}

void refuse_use_of(Runtime& runtime, Class host_class, const std::string& use) {
  if (host_class == Class::Contents) {
    runtime.refuse(use + " the result of simulated I/O",
                   "nothing is read or fetched, so log only that it completed");
  }
  runtime.refuse(use + (host_class == Class::Date ? " a Date" : " an object of the host"),
                 kSeeTheManual);
}

void raise_illegal_receiver(Runtime& runtime) {
  runtime.raise("TypeError"_name, "Illegal invocation");
}

Value get(Runtime& runtime, Value object, Symbol key) {
  if (object.is(Type::Object)) {
    if (const Property* own = object.object()->find(key)) return own->value;
  }
  const Class type = class_of(object);
  if (const Builtin* builtin = find_builtin(type, key)) return read(runtime, *builtin, object);
  require_object(runtime, object, key, "read", "reading");
  if (key == "then"_name) return {};
  if (is_host_class(type))
    refuse_use_of(runtime, type, fmt::format("reading `{}` of", runtime.utf8(key)));
  runtime.budget.spend_steps(20);
  if (exists_in_real_javascript(type, runtime.symbols.text(key)) ||
      (object.is(Type::Builtin) && object.builtin()->role != Role::Function)) {
    runtime.refuse(fmt::format("`{}` on this value in the {} profile", runtime.utf8(key),
                               name_of(runtime.profile)),
                   kSeeTheManual);
  }
  return {};
}

Value get_index(Runtime& runtime, Value object, Value key) {
  const Array* array = as<Array>(object);
  if (array != nullptr || object.is(Type::String)) {
    if (const std::optional<std::size_t> index = array_index(runtime, key)) {
      if (array != nullptr) return array->at(*index);
      const std::u16string_view text = runtime.heap.text(object.string());
      return *index < text.size() ? Value(runtime.heap.string(text.substr(*index, 1))) : Value();
    }
  }
  return get(runtime, object, to_key(runtime, key));
}

Value get_global(Runtime& runtime, Symbol name) {
  return read(runtime, *find_builtin(Class::Global, name), {});
}

void set_global(Runtime& runtime, Symbol name, Value value) {
  write(runtime, *find_setter(Class::Global, name), {}, value);
}

void set_index(Runtime& runtime, Value object, Value key, Value value) {
  if (auto* array = as<Array>(object)) {
    if (const std::optional<std::size_t> index = array_index(runtime, key)) {
      if (*index >= array->size()) array->resize(*index + 1);
      array->items()[*index] = value;
      return;
    }
  }
  const Symbol name = to_key(runtime, key);
  require_object(runtime, object, name, "set", "setting");
  if (const Builtin* setter = find_setter(class_of(object), name))
    return write(runtime, *setter, object, value);
  if (name == "__proto__"_name) runtime.refuse("a prototype", "copy the properties with a spread");
  if (!is_extensible(object) || (is_callable(object) && name == "name"_name)) {
    runtime.refuse(fmt::format("setting `{}` on this value", runtime.utf8(name)),
                   "keep it in a variable or a plain object");
  }
  object.object()->define(runtime.heap, name, value);
}

void delete_index(Runtime& runtime, Value object, Value key) {
  if (class_of(object) != Class::Plain)
    runtime.refuse("`delete` on anything but a plain object", "assign undefined instead");
  if (Property* property = object.object()->find(to_key(runtime, key)))
    property->value = Value::hole();
}

bool has_index(Runtime& runtime, Value object, Value key) {
  if (class_of(object) != Class::Plain)
    runtime.refuse("`in` on anything but a plain object", "compare with undefined instead");
  const Symbol name = to_key(runtime, key);
  return object.object()->find(name) != nullptr ||
         exists_in_real_javascript(Class::Plain, runtime.symbols.text(name));
}

std::vector<std::pair<Symbol, Value>> named_entries(Runtime& runtime, const Object& object) {
  runtime.budget.spend_steps(20 * object.properties().size());
  std::vector<std::pair<std::size_t, const Property*>> ranked;
  for (const Property& property : object.properties()) {
    if (!property.enumerable || property.value.is(Type::Hole)) continue;
    ranked.emplace_back(array_index(runtime, runtime.string(property.key)).value_or(UINT32_MAX),
                        &property);
  }
  std::ranges::sort(ranked);
  std::vector<std::pair<Symbol, Value>> entries;
  entries.reserve(ranked.size());
  for (const auto& [rank, property] : ranked) entries.emplace_back(property->key, property->value);
  return entries;
}

std::vector<std::pair<Symbol, Value>> own_entries(Runtime& runtime, Value object) {
  if (object.is_primitive() && !object.is(Type::String)) return {};
  if (!is_extensible(object))
    runtime.refuse("listing the properties of this value", "use a plain object or an array");
  std::vector<std::pair<Symbol, Value>> entries;
  if (const Array* array = as<Array>(object)) {
    runtime.budget.spend_steps(20 * array->size());
    for (std::size_t index = 0; index < array->size(); ++index) {
      if (array->has(index))
        entries.emplace_back(to_key(runtime, Value::count(index)), array->at(index));
    }
  }
  std::ranges::copy(named_entries(runtime, *object.object()), std::back_inserter(entries));
  return entries;
}

}  // namespace loopcheck
