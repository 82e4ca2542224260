#include "properties/blame.hpp"

#include <fmt/core.h>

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
constexpr std::array kJobRules{Rule::FinallyCost,  Rule::AsyncReturn,      Rule::ResolveThenable,
                               Rule::Combinators,  Rule::MutationCoalesce, Rule::AwaitCost,
                               Rule::ReactionOrder};

template <std::size_t Count>
std::optional<Rule> first_among(const std::array<Rule, Count>& ranking, const RuleSet& present) {
  for (const Rule rule : ranking) {
    if (present[index_of(rule)]) return rule;
  }
  return std::nullopt;
}

/// The rule that decides which of two tasks goes first, where no narrow rule does.
Rule rule_between_tasks(const Trace& trace, WorkId first, WorkId second, Profile profile) {
  const Work& a = trace.works[first];
  const Work& b = trace.works[second];
  const auto involves = [&](Source source) { return a.source == source || b.source == source; };
  const bool in_node = profile == Profile::Node;
  for (const Source source : {Source::Error, Source::Rejection}) {
    if (involves(source)) return rule_for_fifo(source, profile);
  }
  if (a.source == b.source) {
    if (a.source == Source::Timer && in_node && a.delay != b.delay) {
      return coerced_delay(a.delay, profile) == coerced_delay(b.delay, profile)
                 ? Rule::NodeDelayCoercion
                 : Rule::TimerPass;
    }
    if (a.source == Source::Timer && !in_node && (first > second || a.delay > b.delay))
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

/// The work that an event is about to start, if any. A report is enqueued only as it starts.
std::optional<WorkId> work_starting_at(const Trace& trace, std::size_t at) {
  if (at >= trace.events.size()) return std::nullopt;
  const Event& event = trace.events[at];
  const bool starts =
      event.kind == EventKind::Begin || event.kind == EventKind::Resume ||
      (event.kind == EventKind::Enqueue && trace.works[event.work].source == Source::Rejection);
  return starts ? std::optional(event.work) : std::nullopt;
}

/// The event at which the callback that is running at `at` got the empty stack.
std::size_t start_of_callback(const Trace& trace, std::size_t at) {
  while (at > 0 && trace.events[at].kind != EventKind::Begin &&
         trace.events[at].kind != EventKind::Resume)
    --at;
  return at;
}

const Work& work_running_at(const Trace& trace, std::size_t at) {
  return trace.works[trace.events[start_of_callback(trace, at)].work];
}

/// Whether the log at `at` belongs to a callback that is known to have started.
bool continues_a_callback(const Trace& trace, std::size_t at) {
  const std::size_t start = start_of_callback(trace, at);
  return work_running_at(trace, at).source == Source::Script ||
         std::ranges::count(std::span(trace.events).subspan(start, at - start), EventKind::Log,
                            &Event::kind) > 0;
}

Rule rule_at_difference(const Trace& expected, const Trace& actual, std::size_t at,
                        Profile profile) {
  const std::optional<WorkId> due = work_starting_at(expected, at);
  const std::optional<WorkId> run = work_starting_at(actual, at);
  if (run && actual.works[*run].source == Source::Frame) return Rule::FrameBatch;
  if (due && expected.works[*due].source == Source::Rejection)
    return rule_for_fifo(Source::Rejection, profile);
  if (run && actual.works[*run].source == Source::Rejection)
    return rule_for_fifo(Source::Rejection, profile);

  RuleSet tags;
  for (const Citation& citation : expected.citations) {
    if (citation.at == at && !citation.is_deferred) tags.set(index_of(citation.rule));
  }
  const bool ends_here = at >= expected.events.size();
  if (!ends_here) tags.set(index_of(expected.events[at].rule));
  // Up to here the runs agree, so a work that was made by then is the same in both.
  const bool knows_run = run && *run < expected.works.size();
  if (knows_run) tags.set(index_of(expected.works[*run].rule));
  if (at < actual.events.size() && actual.events[at].kind == EventKind::Enqueue)
    tags.set(index_of(actual.events[at].rule));
  // The trace does not say which observer is called, so their order shows only in what they do.
  if (!ends_here && work_running_at(expected, at).rule == Rule::MutationObserverOrder)
    tags.set(index_of(Rule::MutationObserverOrder));
  if (const std::optional<Rule> narrow = first_among(kNarrowRules, tags)) return *narrow;

  if (ends_here) return Rule::ExactlyOnce;
  if (!due)
    return expected.events[at].kind == EventKind::Log
               ? expected.works[expected.events[at].work].rule
               : expected.events[at].rule;
  const Work& work = expected.works[*due];
  if (!knows_run || is_job(work.source)) return work.rule;
  if (*due != *run) return rule_between_tasks(expected, *due, *run, profile);
  // The right work ran, at another time.
  if (work.source == Source::Timer)
    return profile == Profile::Node ? Rule::TimerPass : Rule::TimerOtherPairs;
  return work.rule;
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
  const auto step = [at](const Trace& trace) {
    if (at >= trace.events.size()) return std::string("the end of the run");
    return fmt::format("`{}` at {:.2f} ms", trace.describe(trace.events[at]),
                       static_cast<double>(trace.events[at].time) / kMicrosPerMilli);
  };
  return {rule_at_difference(expected, actual, at, profile), at,
          fmt::format("expected {}, but got {}", step(expected), step(actual)), true};
}

bool is_about_jobs(Rule rule) {
  return rule == Rule::JobFifo || std::ranges::count(kJobRules, rule) > 0;
}

bool is_same_kind(Rule first, Rule second) {
  return first == second || (is_about_jobs(first) && is_about_jobs(second));
}

Rule blame_log_order(const Trace& trace, std::size_t first, std::size_t second, Profile profile,
                     Entry entry) {
  const std::vector<WorkId> causes = trace.causes();
  const bool in_node = profile == Profile::Node;
  RuleSet tags;
  bool involves_tick = false;
  // Follows a chain of jobs back to the task whose checkpoint it ran in.
  const auto task_of = [&](WorkId work) {
    for (; is_job(trace.works[work].source); work = causes[work]) {
      tags.set(index_of(trace.works[work].rule));
      involves_tick |= trace.works[work].source == Source::Tick;
    }
    return work;
  };
  const WorkId due = trace.events[first].work;
  const WorkId run = trace.events[second].work;
  const WorkId due_task = task_of(due);
  const WorkId run_task = task_of(run);
  const Source due_source = trace.works[due].source;
  const Source run_source = trace.works[run_task].source;

  const auto between = std::span(trace.events).subspan(first, second - first);
  const auto happens = [&](EventKind kind, WorkId work) {
    return std::ranges::any_of(
        between, [&](const Event& event) { return event.kind == kind && event.work == work; });
  };
  if (!is_job(due_source) && due == run_task && !happens(EventKind::Begin, due)) {
    return due == run && happens(EventKind::Resume, due) ? Rule::ListenerSnapshot
                                                         : Rule::RunToCompletion;
  }
  if (continues_a_callback(trace, first) || (due == run && is_job(due_source)))
    return Rule::RunToCompletion;
  if (is_job(due_source) &&
      (happens(EventKind::Begin, run_task) || happens(EventKind::Resume, run_task))) {
    if (run_source == Source::Error)
      return in_node ? Rule::ThrowWithHandler : Rule::ErrorVsMicrotasks;
    if (run_source == Source::Rejection && in_node) return Rule::NodeRejectionReport;
    if (in_node) return Rule::Drain;
    return happens(EventKind::Begin, run_task) ? Rule::MicrotasksBeforeMacrotasks
                                               : Rule::ListenerCheckpoint;
  }
  if (is_job(due_source)) {
    if (involves_tick)
      return entry == Entry::Module && causes[due] == 0 && causes[run] == 0 ? Rule::EntryMode
                                                                            : Rule::Drain;
    return first_among(kJobRules, tags).value_or(Rule::JobFifo);
  }
  return rule_between_tasks(trace, due_task, run_task, profile);
}

}  // namespace loopcheck
