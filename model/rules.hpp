#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "model/profile.hpp"

namespace loopcheck {

/// The ordering rules, in the order of the catalogue in rules.cpp.
enum class Rule : std::uint8_t {
  RunToCompletion,
  ExactlyOnce,
  JobFifo,
  ReactionOrder,
  SyncStart,
  ResolveOnce,
  ResolveThenable,
  SelfResolution,
  AwaitCost,
  AsyncReturn,
  FinallyCost,
  Combinators,
  RejectionTracking,
  TickTable,
  SourceFifo,
  SourceChoice,
  MicrotasksBeforeMacrotasks,
  ListenerCheckpoint,
  ListenerSnapshot,
  TimerPair,
  TimerOtherPairs,
  TimerNotEarly,
  NestingClamp,
  ClampDepartures,
  DelayCoercion,
  IntervalRearm,
  IntervalDepartures,
  ClearWins,
  PortFifo,
  CrossPort,
  PortClose,
  MutationCoalesce,
  MutationObserverOrder,
  FrameBatch,
  FrameTiming,
  IdleFifo,
  IdleTiming,
  RejectionReport,
  RejectionReportTiming,
  ThrowContinues,
  ErrorVsMicrotasks,
  Phases,
  Drain,
  EntryMode,
  EntryRace,
  NodeDelayCoercion,
  TimerClock,
  ListFifo,
  NodeTimerOrder,
  TimerPass,
  CrossList,
  StaleExpiry,
  PassMaySkip,
  TimerThenImmediate,
  NodeIntervalRearm,
  ImmediateBatch,
  NodeClearWins,
  Refresh,
  RefreshQuirk,
  Unref,
  IoThenImmediate,
  IoCompletion,
  ClosePhase,
  CloseReverse,
  NodeRejectionReport,
  ThrowWithHandler,
  ThrowPostponesDrain,
  PostponedDrainTiming,
  NodeListenerList,
  NodePort,
};

inline constexpr std::size_t kRuleCount = static_cast<std::size_t>(Rule::NodePort) + 1;

using RuleSet = std::bitset<kRuleCount>;
constexpr std::size_t index_of(Rule rule) { return static_cast<std::size_t>(rule); }

/// Whether a rule fixes an order, or says that a checker has to accept several.
enum class Force : std::uint8_t { Must, Free };

/// Where a rule's authority comes from: a standard, Node's docs, or what Node's source does.
enum class Level : std::uint8_t { Standard, Documented, Observed };

struct RuleInfo {
  Rule rule;
  std::string_view id;
  ProfileSet profiles;
  Force force;
  Level level;
  std::string_view source;
  std::string_view summary;
  /// How real browsers depart from the standard. Such orders pass unless checking is strict.
  std::string_view waiver = {};
  /// Why generated programs do not exercise this rule by name, if they do not.
  std::string_view corpus_only = {};
};

std::span<const RuleInfo> rule_catalogue();
const RuleInfo& info_of(Rule rule);
std::optional<Rule> rule_named(std::string_view id);

inline std::string_view name_of(Rule rule) { return info_of(rule).id; }
std::string_view name_of(Level level);
std::string_view name_of(Force force);

}  // namespace loopcheck
