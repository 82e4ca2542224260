#pragma once

#include <bitset>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "model/profile.hpp"

namespace loopcheck {

/// What a generated program may contain. The order is that of the table in features.cpp.
// clang-format off
enum class Feature : std::uint8_t {
  Microtasks, Promises, Async, Thenables, Finally, Combinators, Rejections, WithResolvers, Language,
  Bursts, Relays, Timeouts, Intervals, Clears, LongDelays, OddDelays, BusyWaits, Immediates,
  Ticks, Unref, Refresh, Io, TimersPromises, FatalErrors,
  Ports, Events, Throws, UnhandledRejections,
  WindowMessages, Fetch, Frames, Idle, Mutations, Clicks,
  AsyncGenerators, Subclasses, PromiseTry, FromAsync, TopLevelAwait, Signals,
  ExitEvents, Emitters, TimerHandles, SleepOptions, InnerTimers, LoadEvents, PostedTasks,
};
// clang-format on

inline constexpr std::size_t kFeatureCount = static_cast<std::size_t>(Feature::PostedTasks) + 1;

class Features {
 public:
  Features() = default;
  Features(std::initializer_list<Feature> features) {
    for (const Feature feature : features) set(feature);
  }

  /// What `verify` generates.
  static Features usual();
  /// What that leaves out, since Node 20 could not run it and it asks nothing new of a scheduler.
  static Features recent() {
    return {Feature::WithResolvers, Feature::PromiseTry, Feature::FromAsync};
  }

  bool has(Feature feature) const { return bits_[static_cast<std::size_t>(feature)]; }
  void set(Feature feature, bool on = true) { bits_[static_cast<std::size_t>(feature)] = on; }
  void add(Features others) { bits_ |= others.bits_; }
  void remove(Features others) { bits_ &= ~others.bits_; }

 private:
  std::bitset<kFeatureCount> bits_;
};

struct FeatureInfo {
  Feature feature;
  std::string_view name;
  ProfileSet profiles;
  /// The percentage of programs that have it turned on.
  std::size_t share;
};

std::span<const FeatureInfo> feature_catalogue();
inline const FeatureInfo& info_of(Feature feature) {
  return feature_catalogue()[static_cast<std::size_t>(feature)];
}
std::optional<Feature> feature_named(std::string_view name);

}  // namespace loopcheck
