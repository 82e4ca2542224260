#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "model/vm/objects.hpp"

// A run has a few microseconds to set itself up. So built-ins are described once for all runs, and
// each object and property is made only when a run first looks for it. From then on it is ordinary.
namespace loopcheck {

inline constexpr const char* kSeeTheManual = "docs/language.md lists what is";

/// Names a built-in object, of which each run has its own.
using Intrinsic = const Blueprint& (*)();

class Library;
using LibraryName = const Library& (*)();

/// The hosts that have a member, as bits to which the machine gives no meaning.
using HostSet = unsigned;
inline constexpr HostSet kEveryHost = ~0U;

struct Member {
  enum class Role : std::uint8_t { Method, Accessor, Computed, BuiltIn, FromLibrary };

  std::u16string text;
  /// The empty name, unless it is a known one.
  Symbol name;
  Role role;
  HostSet hosts;
  Attributes attributes = kHidden;
  std::uint8_t length = 0;
  /// A method, a getter, or what computes the value; that may give a hole, for none.
  NativeFunction function = nullptr;
  NativeFunction setter = nullptr;
  /// The value, or where that is computed, a blueprint that it always has.
  Intrinsic intrinsic = nullptr;
  LibraryName library = nullptr;
};

class Blueprint {
 public:
  /// Of objects that inherit from `prototype`, or from nothing.
  explicit Blueprint(Intrinsic prototype);

  /// The members that follow are only for these hosts.
  Blueprint& only_in(HostSet hosts);
  Blueprint& method(std::string_view name, std::uint8_t length, NativeFunction code);
  /// Names are separated by spaces, here and below.
  Blueprint& methods(std::string_view names, std::uint8_t length, NativeFunction code);
  Blueprint& accessor(std::string_view name, NativeFunction getter,
                      NativeFunction setter = nullptr);
  Blueprint& computed(std::string_view name, NativeFunction code, Attributes attributes = kHidden,
                      Intrinsic shape = nullptr);
  Blueprint& intrinsic(std::string_view name, Intrinsic value, Attributes attributes = kHidden);
  /// Takes these from the library's exports.
  Blueprint& from_library(LibraryName library, std::string_view names);
  /// Sets Symbol.toStringTag.
  Blueprint& tag(std::string_view text);
  /// Makes the object a function, and with `instances` a constructor.
  Blueprint& function(std::string_view name, std::uint8_t length, NativeFunction code,
                      Intrinsic instances = nullptr);
  /// Members that real JavaScript has. Looking for one is refused, since undefined would be wrong.
  Blueprint& lacks(std::string_view names);
  /// The real object has more members than can be listed, so any other is refused.
  Blueprint& closed(const char* what = "an object of the host", const char* advice = kSeeTheManual);
  /// Each engine has its own way to print and to list it.
  Blueprint& opaque();

  const Member* find(const SymbolTable& symbols, Symbol key) const {
    if (!is_known(key)) return has_unknown_names_ ? find(symbols, symbols.text(key), key) : nullptr;
    const std::uint8_t place = places_[index_of(key)];
    return place == 0 ? nullptr : &members_[place - 1U];
  }
  bool is_lacking(std::u16string_view name) const;
  std::span<const Member> members() const { return members_; }
  bool is_complete() const { return !is_closed && lacking_.size() == 1; }

  /// Blueprints are numbered densely.
  std::size_t number;
  Intrinsic parent;
  /// Set for a function.
  std::optional<Member> code;
  std::u16string tag_text;
  bool is_closed = false;
  const char* description = "";
  const char* advice_if_closed = "";
  bool is_opaque = false;

 private:
  Member& add(std::string_view name, Member::Role role);
  Member described(std::string_view name, Member::Role role) const;
  const Member* find(const SymbolTable& symbols, std::u16string_view text, Symbol key) const;

  std::vector<Member> members_;
  /// For each known name, its member's index plus one.
  std::array<std::uint8_t, kKnownNames.size()> places_{};
  bool has_unknown_names_ = false;
  HostSet hosts_ = kEveryHost;
  /// Starts and ends with a space.
  std::u16string lacking_ = u" ";
};

/// Makes the member into a property of the object. Null if the run's host does not have it.
Property* build_member(Realm& realm, Object& object, Symbol key, const Member& member);

}  // namespace loopcheck
