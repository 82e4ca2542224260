#include "properties/oracles/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace loopcheck {
namespace {

/// Rules that apply to few steps, so that a difference at such a step is most likely theirs.
/// The narrowest come first.
constexpr std::array kNarrowRules{
    Rule::SelfResolution,  Rule::ResolveOnce,         Rule::MutationObserverOrder,
    Rule::RefreshQuirk,    Rule::ThrowPostponesDrain, Rule::CloseReverse,
    Rule::NestingClamp,    Rule::DelayCoercion,       Rule::NodeDelayCoercion,
    Rule::Refresh,         Rule::StaleExpiry,         Rule::Unref,
    Rule::IntervalRearm,   Rule::NodeIntervalRearm,   Rule::IdleTiming,
    Rule::MutationCoalesce};

/// The costs of promise jobs, the most particular first.
constexpr std::array kJobRules{Rule::ForAwait,     Rule::AsyncGenerator,   Rule::TopLevelAwait,
                               Rule::FinallyCost,  Rule::AsyncReturn,      Rule::ResolveThenable,
                               Rule::Combinators,  Rule::MutationCoalesce, Rule::AwaitCost,
                               Rule::ReactionOrder};

template <std::size_t Count>
std::optional<Rule> first_among(const std::array<Rule, Count>& ranking, const RuleSet& present) {
  for (const Rule rule : ranking) {
    if (present[index_of(rule)]) return rule;
  }
  return std::nullopt;
}

/// The work that an event is about to start, if any. A report is enqueued only as it starts.
std::optional<WorkId> work_starting_at(const Trace& trace, std::size_t at) {
  if (at >= trace.events.size()) return std::nullopt;
  const Event& event = trace.events[at];
  const bool starts =
      event.kind == EventKind::Begin || event.kind == EventKind::Resume ||
      (event.kind == EventKind::Enqueue && trace.works[event.work].source == Source::Rejection);
  return starts ? std::optional(event.work) : std::nullopt;
}

const Work& work_running_at(const Trace& trace, std::size_t at) {
  return trace.works[trace.events[start_of_callback(trace, at)].work];
}

std::string describe_difference(const Trace& expected, const Trace& actual, std::size_t at) {
  const auto step = [at](const Trace& trace) {
    if (at >= trace.events.size()) return std::string("the end of the run");
    return fmt::format("`{}` at {:.2f} ms", trace.describe(trace.events[at]),
                       static_cast<double>(trace.events[at].time) / kMicrosPerMilli);
  };
  return fmt::format("expected {}, but got {}", step(expected), step(actual));
}

/// The checkpoint queues the report of a rejection, so its place among tasks shows whether a
/// callback's error was reported first.
bool has_rejected_and_thrown(const Trace& trace, std::size_t before) {
  WorkId rejecter = kNoWork;
  for (const Event& event : std::span(trace.events).first(std::min(before, trace.events.size()))) {
    if (event.kind == EventKind::Reject) rejecter = event.work;
    if (event.kind == EventKind::Throw && event.work == rejecter) return true;
  }
  return false;
}

Rule rule_at_difference(const Trace& expected, const Trace& actual, std::size_t at,
                        Profile profile) {
  const std::optional<WorkId> due = work_starting_at(expected, at);
  const std::optional<WorkId> run = work_starting_at(actual, at);
  for (const Trace* trace : {&expected, &actual}) {
    // These events are enqueued only as they start.
    if (at >= trace->events.size() || trace->events[at].kind != EventKind::Enqueue) continue;
    if (const Work& made = trace->works[trace->events[at].work]; made.source == Source::Lifecycle)
      return made.rule;
  }
  if (run && actual.works[*run].source == Source::Frame) return Rule::FrameBatch;
  if (due && expected.works[*due].source == Source::Rejection && profile == Profile::Browser &&
      run && has_rejected_and_thrown(expected, at))
    return Rule::ErrorVsMicrotasks;
  if (due && expected.works[*due].source == Source::Rejection)
    return profile == Profile::Node ? Rule::RejectionsInDrain : Rule::RejectionReport;
  if (run && actual.works[*run].source == Source::Rejection)
    return rule_for_fifo(Source::Rejection, profile);

  const Source due_source = due ? expected.works[*due].source : Source::Script;
  const Source run_source = run ? actual.works[*run].source : Source::Script;
  if (profile == Profile::Browser && (is_job(due_source) || is_job(run_source)) &&
      (due_source == Source::Error || run_source == Source::Error))
    return Rule::ErrorVsMicrotasks;
  const bool skips_opening_timers = profile == Profile::Node && due_source == Source::Timer &&
                                    run && run_source != Source::Timer &&
                                    follows_only_the_script(expected, *due);

  RuleSet tags;
  for (const Citation& citation : expected.citations) {
    if (citation.at == at && !citation.is_deferred) tags.set(index_of(citation.rule));
  }
  const bool ends_here = at >= expected.events.size();
  if (!ends_here) tags.set(index_of(expected.events[at].rule));
  // Up to here the runs agree, so a work that was made by then is the same in both.
  const bool knows_run = run && *run < expected.works.size();
  if (knows_run) tags.set(index_of(expected.works[*run].cited_rule));
  if (at < actual.events.size() && actual.events[at].kind == EventKind::Enqueue)
    tags.set(index_of(actual.events[at].rule));
  // The trace does not say which observer is called, so their order shows only in what they do.
  if (!ends_here && work_running_at(expected, at).cited_rule == Rule::MutationObserverOrder)
    tags.set(index_of(Rule::MutationObserverOrder));
  if (skips_opening_timers) tags.reset(index_of(Rule::Unref));
  if (const std::optional<Rule> narrow = first_among(kNarrowRules, tags)) return *narrow;

  if (ends_here) return Rule::ExactlyOnce;
  if (!due)
    return expected.events[at].kind == EventKind::Log
               ? expected.works[expected.events[at].work].cited_rule
               : expected.events[at].rule;
  const Work& work = expected.works[*due];
  if (!knows_run || is_job(work.source)) return work.cited_rule;
  if (skips_opening_timers) return Rule::OpeningTimerPhase;
  if (*due != *run) return rule_between_tasks(expected, *due, *run, profile);
  // The right work ran, at another time.
  if (work.source == Source::Timer)
    return profile == Profile::Node                            ? Rule::TimerPass
           : actual.events[at].time > expected.events[at].time ? Rule::TimerNotLate
                                                               : Rule::TimerOtherPairs;
  if (is_plain_task(work.source) && actual.events[at].time > expected.events[at].time)
    return Rule::TaskNotLate;
  return work.cited_rule;
}

}  // namespace

std::optional<std::size_t> first_difference(const Trace& expected, const Trace& actual) {
  const auto [mine, theirs] =
      std::ranges::mismatch(expected.events, actual.events, [&](const Event& a, const Event& b) {
        // Work is numbered as it is made, so equal numbers need not mean the same work.
        const bool makes_work = a.kind == EventKind::Enqueue || a.kind == EventKind::Attach;
        return a.kind == b.kind && a.work == b.work && a.subject == b.subject && a.time == b.time &&
               (!makes_work || expected.works[a.work].api == actual.works[b.work].api) &&
               (a.kind != EventKind::Log || expected.logs[a.subject] == actual.logs[b.subject]);
      });
  if (mine == expected.events.end() && theirs == actual.events.end()) return std::nullopt;
  return static_cast<std::size_t>(mine - expected.events.begin());
}

Violation blame_difference(const Trace& expected, const Trace& actual, std::size_t at,
                           Profile profile) {
  const Rule rule = rule_at_difference(expected, actual, at, profile);
  return {info_of(rule).force == Force::Free ? Rule::PinnedOrder : rule, at,
          describe_difference(expected, actual, at), true};
}

std::optional<Violation> blame_logs(const Trace& expected, const Trace& actual) {
  const Trace logs = expected.only_logs();
  const std::optional<std::size_t> place = first_difference(logs, actual);
  if (!place) return std::nullopt;
  Violation violation{Rule::ExactlyOnce, expected.events.size(),
                      describe_difference(logs, actual, *place), true};
  // The log that was due, and the one that came in its place, may each be the one that has moved.
  RuleSet tags;
  bool is_among_jobs = true;
  for (std::size_t at = 0, found = 0; at < expected.events.size() && found < 2; ++at) {
    const Event& event = expected.events[at];
    if (event.kind != EventKind::Log || event.subject < *place) continue;
    const bool came_instead =
        *place < actual.logs.size() && expected.logs[event.subject] == actual.logs[*place];
    if (event.subject == *place) violation.at = at;
    if (event.subject != *place && !came_instead) continue;
    found += event.subject == *place && came_instead ? 2 : 1;
    const Work& work = expected.works[event.work];
    tags.set(index_of(work.cited_rule));
    is_among_jobs &= is_job(work.source);
    if (event.subject == *place) violation.rule = work.cited_rule;
  }
  if (tags.any() && is_among_jobs) violation.rule = rule_for_jobs(tags);
  if (!is_among_jobs && tags[index_of(Rule::DeadlineOrder)]) violation.rule = Rule::DeadlineOrder;
  if (violation.rule == Rule::RunToCompletion || *place == actual.logs.size())
    violation.rule = Rule::ExactlyOnce;
  return violation;
}

bool is_about_jobs(Rule rule) {
  return rule == Rule::JobFifo || std::ranges::count(kJobRules, rule) > 0;
}

bool is_same_kind(Rule first, Rule second) {
  return first == second || (is_about_jobs(first) && is_about_jobs(second));
}

Rule rule_for_jobs(const RuleSet& tags) {
  return first_among(kJobRules, tags).value_or(Rule::JobFifo);
}

Rule rule_between_tasks(const Trace& trace, WorkId first, WorkId second, Profile profile) {
  const Work& a = trace.works[first];
  const Work& b = trace.works[second];
  const auto involves = [&](Source source) { return a.source == source || b.source == source; };
  const bool in_node = profile == Profile::Node;
  for (const Source source : {Source::Error, Source::Rejection}) {
    if (involves(source)) return rule_for_fifo(source, profile);
  }
  if (in_node && involves(Source::Lifecycle)) return Rule::BeforeExit;
  if (a.source == b.source) {
    if (a.source == Source::Timer && in_node && a.delay != b.delay) {
      return coerced_delay(a.delay, profile) == coerced_delay(b.delay, profile)
                 ? Rule::NodeDelayCoercion
                 : Rule::TimerPass;
    }
    if (a.source == Source::Timer && !in_node &&
        (first > second || coerced_delay(a.delay, profile) > coerced_delay(b.delay, profile)))
      return Rule::TimerOtherPairs;
    if (a.source == Source::Port && !in_node && a.subject != b.subject) return Rule::CrossPort;
    return rule_for_fifo(a.source, profile);
  }
  if (!in_node) {
    if (involves(Source::Frame)) return Rule::FrameBatch;
    return involves(Source::Idle) ? Rule::IdleTiming : Rule::SourceChoice;
  }
  // An immediate that comes early was most likely taken into the batch that queued it.
  if (b.source == Source::Immediate && trace.works[b.parent].source == Source::Immediate)
    return Rule::ImmediateBatch;
  if (involves(Source::Close)) return Rule::ClosePhase;
  if (a.source == Source::Immediate && b.source == Source::Timer && a.parent == b.parent) {
    const Source parent = trace.works[a.parent].source;
    if (parent == Source::Io) return Rule::IoThenImmediate;
    if (parent == Source::Timer) return Rule::TimerThenImmediate;
  }
  return Rule::Phases;
}

std::size_t start_of_callback(const Trace& trace, std::size_t at) {
  while (at > 0 && trace.events[at].kind != EventKind::Begin &&
         trace.events[at].kind != EventKind::Resume)
    --at;
  return at;
}

bool follows_only_the_script(const Trace& trace, WorkId work) {
  for (const Event& event : trace.events) {
    if (event.kind != EventKind::Begin) continue;
    if (event.work == work) return true;
    const Source source = trace.works[event.work].source;
    if (source == Source::Immediate || source == Source::Io || source == Source::Port) break;
  }
  return false;
}

}  // namespace loopcheck
