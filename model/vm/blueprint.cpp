#include "model/vm/blueprint.hpp"

#include <algorithm>
#include <atomic>

#include "model/text.hpp"
#include "model/vm/library.hpp"
#include "model/vm/realm.hpp"

namespace loopcheck {
namespace {

std::atomic<std::size_t> blueprints_made = 0;

template <class Use>
void for_each_word(std::string_view words, Use use) {
  while (!words.empty()) {
    const std::size_t end = std::min(words.find(' '), words.size());
    use(words.substr(0, end));
    words.remove_prefix(std::min(end + 1, words.size()));
  }
}

}  // namespace

Blueprint::Blueprint(Intrinsic prototype) : number(blueprints_made++), parent(prototype) {}

Member Blueprint::described(std::string_view name, Member::Role role) const {
  const std::u16string text = to_utf16(name);
  return {text, known_name(text).value_or(Symbol{}), role, hosts_};
}

Member& Blueprint::add(std::string_view name, Member::Role role) {
  Member& member = members_.emplace_back(described(name, role));
  if (member.name == Symbol{}) {
    has_unknown_names_ = true;
  } else {
    places_[index_of(member.name)] = static_cast<std::uint8_t>(members_.size());
  }
  return member;
}

Blueprint& Blueprint::only_in(HostSet hosts) {
  hosts_ = hosts;
  return *this;
}

Blueprint& Blueprint::method(std::string_view name, std::uint8_t length,
                             NativeFunction function_code) {
  Member& member = add(name, Member::Role::Method);
  member.length = length;
  member.function = function_code;
  return *this;
}

Blueprint& Blueprint::methods(std::string_view names, std::uint8_t length,
                              NativeFunction function_code) {
  for_each_word(names, [&](std::string_view name) { method(name, length, function_code); });
  return *this;
}

Blueprint& Blueprint::accessor(std::string_view name, NativeFunction getter,
                               NativeFunction setter) {
  Member& member = add(name, Member::Role::Accessor);
  member.function = getter;
  member.setter = setter;
  return *this;
}

Blueprint& Blueprint::computed(std::string_view name, NativeFunction compute, Attributes attributes,
                               Intrinsic shape) {
  Member& member = add(name, Member::Role::Computed);
  member.function = compute;
  member.attributes = attributes;
  member.intrinsic = shape;
  return *this;
}

Blueprint& Blueprint::intrinsic(std::string_view name, Intrinsic value, Attributes attributes) {
  Member& member = add(name, Member::Role::BuiltIn);
  member.intrinsic = value;
  member.attributes = attributes;
  return *this;
}

Blueprint& Blueprint::from_library(LibraryName library, std::string_view names) {
  for_each_word(names, [&](std::string_view name) {
    add(name, Member::Role::FromLibrary).library = library;
  });
  return *this;
}

Blueprint& Blueprint::tag(std::string_view text) {
  tag_text = to_utf16(text);
  return computed(
      "Symbol.toStringTag",
      [](const Call& call) {
        return Completion{call.realm.heap.string(call.self.object()->blueprint->tag_text)};
      },
      kReadOnly);
}

Blueprint& Blueprint::function(std::string_view name, std::uint8_t length,
                               NativeFunction function_code, Intrinsic instances) {
  code = described(name, Member::Role::Method);
  code->length = length;
  code->function = function_code;
  code->intrinsic = instances;
  computed("length", length_of_function, kReadOnly).computed("name", name_of_function, kReadOnly);
  return instances == nullptr ? *this : intrinsic("prototype", instances, kFixed);
}

Blueprint& Blueprint::lacks(std::string_view names) {
  lacking_ += to_utf16(names) + u" ";
  return *this;
}

Blueprint& Blueprint::closed(const char* what, const char* advice) {
  description = what;
  advice_if_closed = advice;
  is_closed = true;
  return opaque();
}

Blueprint& Blueprint::opaque() {
  is_opaque = true;
  return *this;
}

const Member* Blueprint::find(const SymbolTable& symbols, std::u16string_view text,
                              Symbol key) const {
  const auto found = std::ranges::find(members_, text, &Member::text);
  return found == members_.end() || symbols.kind(key) != SymbolKind::Text ? nullptr : &*found;
}

bool Blueprint::is_lacking(std::u16string_view name) const {
  if (name.empty() || name.find(u' ') != std::u16string_view::npos) return false;
  for (std::size_t at = 0; (at = lacking_.find(name, at + 1)) != std::u16string::npos;) {
    if (lacking_[at - 1] == ' ' && lacking_[at + name.size()] == ' ') return true;
  }
  return false;
}

Property* build_member(Realm& realm, Object& object, Symbol key, const Member& member) {
  if ((member.hosts & realm.host_bit) == 0) return nullptr;
  const auto native = [&](NativeFunction code, std::uint8_t length) -> Value {
    if (code == nullptr) return {};
    Native* function = realm.new_native(code);
    function->member = &member;
    function->length = length;
    return function;
  };
  Value value;
  switch (member.role) {
    case Member::Role::Method: value = native(member.function, member.length); break;
    case Member::Role::Accessor:
      value = realm.heap.make<Accessor>(native(member.function, 0), native(member.setter, 1));
      break;
    case Member::Role::Computed: {
      Native computer(nullptr, member.function);
      computer.member = &member;
      value = member.function({realm, computer, &object, {}}).value;
      break;
    }
    case Member::Role::BuiltIn: value = &realm.intrinsic(member.intrinsic); break;
    case Member::Role::FromLibrary:
      value = exports_of(realm, member.library()).entry(key)->value;
      break;
  }
  return &object.define(realm.heap, key, value, member.attributes);
}

Symbol Call::name() const { return callee.member->name; }

}  // namespace loopcheck
