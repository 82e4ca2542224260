#include "properties/generator/features.hpp"

#include <algorithm>
#include <array>

namespace loopcheck {
namespace {

using enum Feature;

constexpr std::array<FeatureInfo, kFeatureCount> kCatalogue{{
    {Microtasks, "microtasks", kEverywhere, 75},
    {Promises, "promises", kEverywhere, 75},
    {Async, "async", kEverywhere, 50},
    {Thenables, "thenables", kEverywhere, 40},
    {Finally, "finally", kEverywhere, 40},
    {Combinators, "combinators", kEverywhere, 35},
    {Rejections, "rejections", kEverywhere, 50},
    {WithResolvers, "with-resolvers", kEverywhere, 30},
    {Language, "language", kEverywhere, 30},
    {Bursts, "bursts", kEverywhere, 25},
    {Relays, "relays", kEverywhere, 40},
    {Timeouts, "timeouts", kInEveryLoop, 85},
    {Intervals, "intervals", kInEveryLoop, 40},
    {Clears, "clears", kInEveryLoop, 50},
    {LongDelays, "long-delays", kInEveryLoop, 15},
    {OddDelays, "odd-delays", kInBothHosts, 15},
    {BusyWaits, "busy-waits", kInEveryLoop, 40},
    {Immediates, "immediates", kInNode | kInCore, 70},
    {Ticks, "ticks", kInNode, 65},
    {Unref, "unref", kInNode, 25},
    {Refresh, "refresh", kInNode, 30},
    {Io, "io", kInNode, 25},
    {TimersPromises, "timers-promises", kInNode, 15},
    {FatalErrors, "fatal-errors", kInNode, 10},
    {Ports, "ports", kInBothHosts, 30},
    {Events, "events", kInBothHosts, 30},
    {Throws, "throws", kInBothHosts, 25},
    {UnhandledRejections, "unhandled-rejections", kInBothHosts, 30},
    {WindowMessages, "window-messages", kInBrowser, 30},
    {Fetch, "fetch", kInBrowser, 20},
    {Frames, "frames", kInBrowser, 40},
    {Idle, "idle", kInBrowser, 30},
    {Mutations, "mutations", kInBrowser, 30},
    {Clicks, "clicks", kInBrowser, 50},
}};

}  // namespace

Features Features::usual() {
  Features features;
  for (const FeatureInfo& info : kCatalogue)
    features.set(info.feature, info.feature != WithResolvers);
  return features;
}

std::span<const FeatureInfo> feature_catalogue() { return kCatalogue; }

std::optional<Feature> feature_named(std::string_view name) {
  const auto* found = std::ranges::find(kCatalogue, name, &FeatureInfo::name);
  if (found == kCatalogue.end()) return std::nullopt;
  return found->feature;
}

}  // namespace loopcheck
