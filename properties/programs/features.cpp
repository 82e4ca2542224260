#include "properties/programs/features.hpp"

#include <algorithm>
#include <array>

namespace loopcheck {
namespace {

constexpr std::array<FeatureInfo, kFeatureCount> kCatalogue{{
    {Feature::Microtasks, "microtasks", kEverywhere, 75},
    {Feature::Promises, "promises", kEverywhere, 75},
    {Feature::Async, "async", kEverywhere, 50},
    {Feature::Thenables, "thenables", kEverywhere, 40},
    {Feature::Finally, "finally", kEverywhere, 40},
    {Feature::Combinators, "combinators", kEverywhere, 35},
    {Feature::Rejections, "rejections", kEverywhere, 50},
    {Feature::WithResolvers, "with-resolvers", kEverywhere, 30},
    {Feature::Language, "language", kEverywhere, 30},
    {Feature::Bursts, "bursts", kEverywhere, 25},
    {Feature::Relays, "relays", kEverywhere, 40},
    {Feature::Timeouts, "timeouts", kInEveryLoop, 85},
    {Feature::Intervals, "intervals", kInEveryLoop, 40},
    {Feature::Clears, "clears", kInEveryLoop, 50},
    {Feature::LongDelays, "long-delays", kInEveryLoop, 15},
    {Feature::OddDelays, "odd-delays", kInBothHosts, 15},
    {Feature::BusyWaits, "busy-waits", kInEveryLoop, 40},
    {Feature::Immediates, "immediates", kInNode | kInCore, 70},
    {Feature::Ticks, "ticks", kInNode, 65},
    {Feature::Unref, "unref", kInNode, 25},
    {Feature::Refresh, "refresh", kInNode, 30},
    {Feature::Io, "io", kInNode, 25},
    {Feature::TimersPromises, "timers-promises", kInNode, 15},
    {Feature::FatalErrors, "fatal-errors", kInNode, 10},
    {Feature::Ports, "ports", kInBothHosts, 30},
    {Feature::Events, "events", kInBothHosts, 30},
    {Feature::Throws, "throws", kInBothHosts, 25},
    {Feature::UnhandledRejections, "unhandled-rejections", kInBothHosts, 30},
    {Feature::WindowMessages, "window-messages", kInBrowser, 30},
    {Feature::Fetch, "fetch", kInBrowser, 20},
    {Feature::Frames, "frames", kInBrowser, 40},
    {Feature::Idle, "idle", kInBrowser, 30},
    {Feature::Mutations, "mutations", kInBrowser, 30},
    {Feature::Clicks, "clicks", kInBrowser, 50},
    {Feature::AsyncGenerators, "async-generators", kInScripts, 20},
    {Feature::Subclasses, "subclasses", kInScripts, 15},
    {Feature::PromiseTry, "promise-try", kInScripts, 15},
    {Feature::FromAsync, "from-async", kInScripts, 40},
    {Feature::TopLevelAwait, "top-level-await", kInNode, 50},
    {Feature::Signals, "signals", kInBothHosts, 20},
    {Feature::ExitEvents, "exit-events", kInNode, 20},
    {Feature::Emitters, "emitters", kInNode, 10},
    {Feature::TimerHandles, "timer-handles", kInNode, 15},
    {Feature::SleepOptions, "sleep-options", kInNode, 90},
    {Feature::InnerTimers, "inner-timers", kInBothHosts, 95},
    {Feature::LoadEvents, "load-events", kInBrowser, 15},
    {Feature::PostedTasks, "posted-tasks", kInBrowser, 25},
}};

}  // namespace

Features Features::usual() {
  Features features;
  for (const FeatureInfo& info : kCatalogue)
    features.set(info.feature, !recent().has(info.feature));
  return features;
}

std::span<const FeatureInfo> feature_catalogue() { return kCatalogue; }

std::optional<Feature> feature_named(std::string_view name) {
  const auto* found = std::ranges::find(kCatalogue, name, &FeatureInfo::name);
  if (found == kCatalogue.end()) return std::nullopt;
  return found->feature;
}

}  // namespace loopcheck
