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
  PinnedOrder,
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
  ForeignPromise,
  AsyncGenerator,
  ForAwait,
  TopLevelAwait,
  RejectionTracking,
  TickTable,
  SourceFifo,
  SourceChoice,
  MicrotasksBeforeMacrotasks,
  ListenerCheckpoint,
  ListenerSnapshot,
  TimerPair,
  TimerOtherPairs,
  DeadlineOrder,
  TimerNotEarly,
  TimerNotLate,
  TaskNotLate,
  CallbackArguments,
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
  TaskPriority,
  LoadOrder,
  AbortOrder,
  RejectionReport,
  RejectionReportTiming,
  ThrowContinues,
  ErrorVsMicrotasks,
  Phases,
  OpeningTimerPhase,
  PollBatch,
  Drain,
  EntryMode,
  EntryRace,
  NodeDelayCoercion,
  TimerClock,
  ListFifo,
  NodeTimerPair,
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
  RefreshPlace,
  RefreshQuirk,
  Unref,
  IoThenImmediate,
  IoCompletion,
  ClosePhase,
  CloseReverse,
  NodeRejectionReport,
  RejectionsInDrain,
  ThrowWithHandler,
  HandlerBeforeJobs,
  BeforeExit,
  ExitEvent,
  ExitCode,
  ThrowPostponesDrain,
  PostponedDrainTiming,
  NodeListenerList,
  NodePort,
  PortInPoll,
};

inline constexpr std::size_t kRuleCount = static_cast<std::size_t>(Rule::PortInPoll) + 1;

using RuleSet = std::bitset<kRuleCount>;
constexpr std::size_t index_of(Rule rule) { return static_cast<std::size_t>(rule); }

/// Whether a rule fixes an order, or says that a checker has to accept several.
enum class Force : std::uint8_t { Must, Free };

/// Where a rule's authority comes from: a standard, a manual, or only what engines are seen to do.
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

/// Whether the interpreter, which both schedulers share, carries the rule out. Comparing the two
/// then cannot show it broken; the typed API, an injected fault or a real engine can.
bool is_the_interpreters(Rule rule);

/// Whether a standard or a manual promises what the rule says.
inline bool is_promised(Rule rule) {
  return info_of(rule).force == Force::Must && info_of(rule).level != Level::Observed;
}
/// Whether it is something that Node always does, and that nothing promises.
inline bool is_habit(Rule rule) {
  return info_of(rule).force == Force::Must && info_of(rule).level == Level::Observed;
}

inline std::string_view name_of(Rule rule) { return info_of(rule).id; }
std::string_view name_of(Level level);
std::string_view name_of(Force force);

}  // namespace loopcheck
