#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace loopcheck {

/// The host whose event loop is modelled.
enum class Profile : std::uint8_t { Ecmascript, Browser, Node, Core, Cpp };

inline constexpr std::array kProfiles{Profile::Ecmascript, Profile::Browser, Profile::Node,
                                      Profile::Core, Profile::Cpp};
/// Those whose programs a JavaScript engine can run.
inline constexpr std::array kScriptProfiles{Profile::Ecmascript, Profile::Browser, Profile::Node,
                                            Profile::Core};

/// How a program starts: as a classic or CommonJS script, or as an ES module.
enum class Entry : std::uint8_t { Script, Module };

constexpr std::string_view name_of(Profile profile) {
  constexpr std::array<std::string_view, 5> kNames{"ecmascript", "browser", "node", "core", "cpp"};
  return kNames[static_cast<std::size_t>(profile)];
}

constexpr std::optional<Profile> profile_named(std::string_view name) {
  for (const Profile profile : kProfiles) {
    if (name_of(profile) == name) return profile;
  }
  return std::nullopt;
}

class ProfileSet {
 public:
  constexpr ProfileSet() = default;
  constexpr explicit ProfileSet(Profile only) : bits_(1U << static_cast<unsigned>(only)) {}

  constexpr bool has(Profile profile) const { return (bits_ & ProfileSet(profile).bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr ProfileSet operator|(ProfileSet other) const { return of_bits(bits_ | other.bits_); }
  constexpr ProfileSet operator&(ProfileSet other) const { return of_bits(bits_ & other.bits_); }
  constexpr bool operator==(const ProfileSet&) const = default;
  constexpr unsigned bits() const { return bits_; }
  static constexpr ProfileSet of_bits(unsigned bits) {
    ProfileSet set;
    set.bits_ = bits;
    return set;
  }

 private:
  unsigned bits_ = 0;
};

inline constexpr ProfileSet kInBrowser{Profile::Browser};
inline constexpr ProfileSet kInNode{Profile::Node};
inline constexpr ProfileSet kInCore{Profile::Core};
inline constexpr ProfileSet kInCpp{Profile::Cpp};
inline constexpr ProfileSet kInBothHosts = kInBrowser | kInNode;
inline constexpr ProfileSet kInEveryLoop = kInBothHosts | kInCore;
inline constexpr ProfileSet kInScripts = kInEveryLoop | ProfileSet(Profile::Ecmascript);
inline constexpr ProfileSet kEverywhere = kInScripts | kInCpp;

}  // namespace loopcheck
