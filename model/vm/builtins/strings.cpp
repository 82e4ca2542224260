// Strings and symbols. The methods that build on these are in library/strings.js.
#include <algorithm>
#include <cmath>

#include "model/text.hpp"
#include "model/vm/library.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

std::size_t clamped(double index, std::size_t size) {
  return static_cast<std::size_t>(std::clamp(index, 0.0, static_cast<double>(size)));
}

std::u16string_view own_text(const Call& call) {
  if (call.self.is_nullish()) raise_illegal_receiver(call.realm);
  return to_text(call.realm, call.self);
}

Completion convert_to_string(const Call& call) {
  if (call.new_target != nullptr) call.realm.refuse("a wrapper object", "drop the `new`");
  if (call[0].is(Value::Type::Symbol))
    return {call.realm.heap.string(describe_symbol(call.realm, call[0].symbol()))};
  return {call.arguments.empty() ? call.realm.string(""_name) : to_string(call.realm, call[0])};
}

Completion find_text(const Call& call) {
  const std::u16string_view text = own_text(call);
  const std::u16string_view wanted = to_text(call.realm, call[0]);
  const std::size_t start = clamped(to_integer(call.realm, call[1]), text.size());
  const std::size_t found = text.find(wanted, start);
  call.realm.budget.spend_steps((std::min(found, text.size()) - start) * (1 + wanted.size() / 16));
  if (call.name() == "includes"_name) return {found != std::u16string_view::npos};
  return {found == std::u16string_view::npos ? -1.0 : static_cast<double>(found)};
}

Completion slice_text(const Call& call) {
  const std::u16string_view text = own_text(call);
  const auto place = [&](Value argument) {
    const double index = to_integer(call.realm, argument);
    return clamped(index < 0 ? index + static_cast<double>(text.size()) : index, text.size());
  };
  const std::size_t start = place(call[0]);
  const std::size_t end = std::max(start, call[1].is_undefined() ? text.size() : place(call[1]));
  return {call.realm.heap.make<String>(text.data() + start, end - start)};
}

Completion repeat_text(const Call& call) {
  String* doubled = call.realm.heap.string(own_text(call));
  const double times = to_integer(call.realm, call[0]);
  if (times < 0 || std::isinf(times))
    call.realm.raise("RangeError"_name,
                     "Invalid count value: " + to_utf8(to_text(call.realm, call[0])));
  String* repeated = call.realm.string(""_name);
  for (std::size_t rest = clamped(times, kMaxStringLength + 1); rest != 0; rest /= 2) {
    if (rest % 2 == 1) repeated = call.realm.heap.concatenate(repeated, doubled);
    if (rest > 1) doubled = call.realm.heap.concatenate(doubled, doubled);
  }
  return {repeated};
}

template <char16_t First, char16_t To>
Completion change_case(const Call& call) {
  std::u16string text(own_text(call));
  for (char16_t& unit : text) {
    if (unit > 0x7F)
      call.realm.refuse("changing the case of text that is not ASCII",
                        "write it in the case you need");
    if (unit >= First && unit < First + 26) unit = static_cast<char16_t>(unit - First + To);
  }
  return {call.realm.heap.string(text)};
}

Completion code_points(const Call& call) {
  Array* list = call.realm.new_array();
  for (std::u16string_view text = own_text(call); !text.empty();) {
    const std::u16string_view code_point = code_point_at(text, 0);
    list->push(call.realm.heap.string(code_point));
    text.remove_prefix(code_point.size());
  }
  return {new_array_iterator(call.realm, list, "values"_name)};
}

template <Value::Type Type>
Completion own_primitive(const Call& call) {
  if (!call.self.is(Type)) raise_illegal_receiver(call.realm);
  return {call.self};
}

Completion make_symbol(const Call& call) {
  if (call.new_target != nullptr) call.realm.raise("TypeError"_name, "Symbol is not a constructor");
  return {call[0].is_undefined()
              ? call.realm.new_symbol(u"", SymbolKind::UniqueWithoutText)
              : call.realm.new_symbol(to_text(call.realm, call[0]), SymbolKind::Unique)};
}

/// The function's value is the registry.
Completion registered_symbol(const Call& call) {
  Realm& realm = call.realm;
  if (call.callee.value.is_undefined()) call.callee.value = realm.new_object();
  Object& registry = *call.callee.value.object();
  const Symbol key = realm.intern(to_string(realm, call[0]));
  if (const Property* known = registry.entry(key)) return {known->value};
  return {
      registry
          .define(realm.heap, key, realm.new_symbol(realm.symbols.text(key), SymbolKind::Unique))
          .value};
}

Completion well_known_symbol(const Call& call) {
  return {known_name(u"Symbol." + call.callee.member->text).value_or(Symbol{})};
}

Symbol own_symbol(const Call& call) {
  return own_primitive<Value::Type::Symbol>(call).value.symbol();
}

const Library& strings_library() {
  static const Library library(
#include "embedded/strings.js.inc"
      , library_helpers);
  return library;
}

}  // namespace

const Blueprint& string_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("String", 1, convert_to_string, string_prototype)
          .method("fromCharCode", 1,
                  [](const Call& call) {
                    std::u16string text;
                    for (const Value unit : call.arguments)
                      text += static_cast<char16_t>(to_int32(to_number(call.realm, unit)));
                    return Completion{call.realm.heap.string(text)};
                  })
          .lacks("fromCodePoint raw");
  return blueprint;
}

const Blueprint& string_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", string_constructor)
          .methods("toString valueOf", 0, own_primitive<Value::Type::String>)
          .methods("indexOf includes", 1, find_text)
          .method("slice", 2, slice_text)
          .method("repeat", 1, repeat_text)
          .method("trim", 0,
                  [](const Call& call) {
                    return Completion{call.realm.heap.string(trim(own_text(call)))};
                  })
          .method("toUpperCase", 0, change_case<'a', 'A'>)
          .method("toLowerCase", 0, change_case<'A', 'a'>)
          .method("charCodeAt", 1,
                  [](const Call& call) {
                    const std::u16string_view text = own_text(call);
                    const double index = to_integer(call.realm, call[0]);
                    return Completion{index >= 0 && index < static_cast<double>(text.size())
                                          ? text[static_cast<std::size_t>(index)]
                                          : kNaN};
                  })
          .method("Symbol.iterator", 0, code_points)
          .from_library(strings_library,
                        "at charAt concat endsWith lastIndexOf padEnd padStart replace replaceAll "
                        "split startsWith substring trimEnd trimStart")
          .lacks(
              "anchor big blink bold codePointAt fixed fontcolor fontsize isWellFormed italics "
              "length link localeCompare match "
              "matchAll normalize search small strike sub substr sup toLocaleLowerCase "
              "toLocaleUpperCase toWellFormed trimLeft trimRight");
  return blueprint;
}

const Blueprint& symbol_constructor() {
  static const Blueprint blueprint = [] {
    Blueprint members(function_prototype);
    members.function("Symbol", 0, make_symbol, symbol_prototype)
        .method("for", 1, registered_symbol);
    for (const char* name :
         {"asyncIterator", "hasInstance", "iterator", "species", "toPrimitive", "toStringTag"})
      members.computed(name, well_known_symbol, kFixed);
    return members.lacks(
        "asyncDispose dispose isConcatSpreadable keyFor match matchAll replace search split "
        "unscopables");
  }();
  return blueprint;
}

const Blueprint& symbol_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", symbol_constructor)
          .method("valueOf", 0, own_primitive<Value::Type::Symbol>)
          .method("toString", 0,
                  [](const Call& call) {
                    return Completion{
                        call.realm.heap.string(describe_symbol(call.realm, own_symbol(call)))};
                  })
          .accessor(
              "description",
              [](const Call& call) {
                const bool has_one =
                    call.realm.symbols.kind(own_symbol(call)) == SymbolKind::Unique;
                return Completion{has_one ? Value(call.realm.string(own_symbol(call))) : Value()};
              })
          .tag("Symbol");
  return blueprint;
}

}  // namespace loopcheck
