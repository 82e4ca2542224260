#include "properties/oracles/log_blame.hpp"

#include <algorithm>
#include <set>

#include "properties/oracles/blame.hpp"

namespace loopcheck {
namespace {

bool is_binding(Rule rule, Profile profile) {
  return is_promised(rule) && info_of(rule).waiver.empty() && info_of(rule).profiles.has(profile);
}

/// The task in whose checkpoint a job ran, or the work itself if it is a task.
WorkId task_of(const Trace& trace, const std::vector<WorkId>& causes, WorkId work) {
  while (is_job(trace.works[work].source)) work = causes[work];
  return work;
}

/// Cancelled work leaves no log to be recognised by, so a line that no run explains is put down to
/// the last clear before it.
std::optional<Rule> rule_of_last_clear(const Trace& trace, std::size_t before, Profile profile) {
  std::vector<bool> has_run(trace.works.size());
  std::optional<Rule> rule;
  for (const Event& event : std::span(trace.events).first(before)) {
    if (event.kind == EventKind::Begin && !trace.works[event.work].repeats)
      has_run[event.work] = true;
    if (event.kind == EventKind::Cancel && !has_run[event.work])
      rule = rule_for_cancelling(trace.works[event.work].source, profile);
  }
  return rule;
}

/// Whether the log at `at` belongs to a callback that is known to have started.
bool continues_a_callback(const Trace& trace, std::size_t at) {
  const std::size_t start = start_of_callback(trace, at);
  return trace.works[trace.events[start].work].source == Source::Script ||
         std::ranges::count(std::span(trace.events).subspan(start, at - start), EventKind::Log,
                            &Event::kind) > 0;
}

// The task that was due is only the likeliest of several. What the early one overtook is any that
// it had to follow, and one of its own source most of all.
Rule rule_for_early_task(const Trace& trace, std::size_t first, std::size_t second, WorkId early,
                         Profile profile) {
  std::set<WorkId> ancestors;
  for (WorkId work = early; work != kNoWork; work = trace.works[work].parent)
    ancestors.insert(work);
  std::optional<Rule> found;
  for (std::size_t at = start_of_callback(trace, first); at < second; ++at) {
    const Event& event = trace.events[at];
    if (event.kind != EventKind::Begin || is_job(trace.works[event.work].source)) continue;
    if (event.work == early) break;
    if (ancestors.contains(event.work)) continue;
    Rule rule = rule_between_tasks(trace, event.work, early, profile);
    const bool is_alike = trace.works[event.work].source == trace.works[early].source;
    if (rule == Rule::TimerPass && is_alike && event.work < early &&
        coerced_delay(trace.works[event.work].delay, profile) <
            coerced_delay(trace.works[early].delay, profile))
      rule = Rule::NodeTimerPair;
    if (!is_binding(rule, profile)) continue;
    if (is_alike && event.work < early) return rule;
    if (!found) found = rule;
  }
  return found.value_or(Rule::ExactlyOnce);
}

/// The rule that makes the log at event `first` precede the one at event `second`.
Rule rule_for_swap(const Trace& trace, std::size_t first, std::size_t second, Profile profile,
                   Entry entry) {
  const std::vector<WorkId> causes = trace.causes();
  const bool in_node = profile == Profile::Node;
  const WorkId due = trace.events[first].work;
  const WorkId run = trace.events[second].work;
  const WorkId run_task = task_of(trace, causes, run);
  const Source due_source = trace.works[due].source;
  const Source run_source = trace.works[run_task].source;

  const auto between = std::span(trace.events).subspan(first, second - first);
  const auto happens = [&](EventKind kind, WorkId work) {
    return std::ranges::any_of(
        between, [&](const Event& event) { return event.kind == kind && event.work == work; });
  };
  const bool is_in_one_task =
      !is_job(due_source) && due == run_task && !happens(EventKind::Begin, due);
  if (is_in_one_task || continues_a_callback(trace, first) || (due == run && is_job(due_source))) {
    // These two have a job of their own for what the engine may have done at once.
    if (due != run && trace.works[run].is_thenable_job) return Rule::ResolveThenable;
    if (due != run && trace.works[run].rule == Rule::AsyncGenerator) return Rule::AsyncGenerator;
    return is_in_one_task && due == run && happens(EventKind::Resume, due) ? Rule::ListenerSnapshot
                                                                           : Rule::RunToCompletion;
  }
  if (!is_job(due_source)) return rule_for_early_task(trace, first, second, run_task, profile);
  if (happens(EventKind::Begin, run_task) || happens(EventKind::Resume, run_task)) {
    if (run_source == Source::Error) return in_node ? Rule::ThrowWithHandler : Rule::ThrowContinues;
    if (run_source == Source::Rejection && in_node) return Rule::NodeRejectionReport;
    if (in_node) return Rule::Drain;
    return happens(EventKind::Begin, run_task) ? Rule::MicrotasksBeforeMacrotasks
                                               : Rule::ListenerCheckpoint;
  }

  RuleSet tags;
  bool follows_a_tick = false;
  for (WorkId work : {due, run}) {
    for (; is_job(trace.works[work].source); work = causes[work]) {
      follows_a_tick |= trace.works[work].source == Source::Tick;
      tags.set(index_of(trace.works[work].rule));
    }
  }
  const Rule rule = rule_for_jobs(tags);
  const bool is_plain =
      rule == Rule::JobFifo || rule == Rule::ReactionOrder || rule == Rule::AwaitCost;
  if (due_source != Source::Tick && trace.works[run].source != Source::Tick &&
      !(follows_a_tick && is_plain))
    return rule;
  return entry == Entry::Module && causes[due] == 0 && causes[run] == 0 ? Rule::EntryMode
                                                                        : Rule::Drain;
}

bool has_event(const Trace& trace, EventKind kind, WorkId work) {
  return std::ranges::any_of(
      trace.events, [&](const Event& event) { return event.kind == kind && event.work == work; });
}

/// What sets a task apart from a plain one, and so may be why it was lost.
std::optional<Rule> rule_of_unusual_task(const Trace& trace, WorkId task, Profile profile) {
  const Work& work = trace.works[task];
  if (has_event(trace, EventKind::Refresh, task)) return Rule::Refresh;
  if (has_event(trace, EventKind::Ref, task)) return Rule::Unref;
  if (work.source == Source::Timer && work.delay > INT32_MAX)
    return profile == Profile::Node ? Rule::NodeDelayCoercion : Rule::DelayCoercion;
  return std::nullopt;
}

/// The same for a reaction: the rule of its own kind, or of the promise that it waits for.
std::optional<Rule> rule_of_unusual_job(const Trace& trace, WorkId job) {
  RuleSet tags;
  tags.set(index_of(trace.works[job].rule));
  std::optional<PromiseId> promise;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::Attach && event.work == job) promise = event.subject;
  }
  for (const Event& event : trace.events) {
    if ((event.kind == EventKind::Fulfill || event.kind == EventKind::Reject) &&
        event.subject == promise)
      tags.set(index_of(event.rule));
  }
  const Rule rule = rule_for_jobs(tags);
  return rule == Rule::JobFifo || rule == Rule::ReactionOrder || rule == Rule::AwaitCost
             ? std::nullopt
             : std::optional(rule);
}

/// For a line that no work of the run accounts for.
Rule most_particular_rule(const Trace& trace) {
  for (const Rule rule : {Rule::Unref, Rule::AbortOrder, Rule::SelfResolution, Rule::ResolveOnce}) {
    if (trace.cites(rule)) return rule;
  }
  for (const Work& work : trace.works) {
    if (work.source == Source::Rejection || work.source == Source::Lifecycle) return work.rule;
  }
  for (const Work& work : trace.works) {
    if (work.is_thenable_job || work.rule == Rule::FinallyCost || work.rule == Rule::Combinators)
      return work.rule;
  }
  // Only a `then` of the program's own can log while the script resolves a promise.
  const bool only_resolves = trace.works.size() == 1 &&
                             std::ranges::count(trace.events, EventKind::Fulfill, &Event::kind) > 0;
  return only_resolves ? Rule::ResolveThenable : Rule::ExactlyOnce;
}

Rule rule_for_departure(const Trace& trace, const Departure& departure, Profile profile,
                        Entry entry) {
  if (departure.slip == Slip::Swapped)
    return rule_for_swap(trace, *departure.due, *departure.came, profile, entry);
  if (departure.slip == Slip::Extra) {
    // The run ends in the middle of the report only if nothing handles the error.
    const Event& last = trace.events.back();
    if (!departure.due && last.kind == EventKind::Begin &&
        trace.works[last.work].source == Source::Error)
      return Rule::ThrowWithHandler;
    if (!departure.due && trace.cites(Rule::ExitEvent)) return Rule::ExitEvent;
    if (const auto clear =
            rule_of_last_clear(trace, departure.due.value_or(trace.events.size()), profile))
      return *clear;
    return most_particular_rule(trace);
  }
  const Work* due = &trace.works[trace.events[*departure.due].work];
  if (due->source == Source::Error && trace.works[due->parent].source == Source::Rejection)
    due = &trace.works[due->parent];
  const bool is_report = due->source == Source::Rejection || due->source == Source::Error ||
                         due->source == Source::Lifecycle;
  if (is_report) return due->cited_rule;
  const WorkId work = trace.events[*departure.due].work;
  if (is_job(due->source) && trace.cites(Rule::SelfResolution, *departure.due))
    return Rule::SelfResolution;
  const bool has_changed = departure.slip == Slip::Changed;
  if (const auto rule = is_job(due->source) ? rule_of_unusual_job(trace, work) : std::nullopt)
    return *rule;
  if (has_changed && (due->source == Source::Timer || trace.cites(Rule::CallbackArguments)))
    return Rule::CallbackArguments;
  if (const auto rule = rule_of_unusual_task(trace, task_of(trace, trace.causes(), work), profile))
    return *rule;
  if (due->source == Source::Script) return most_particular_rule(trace);
  return has_changed ? due->cited_rule : Rule::ExactlyOnce;
}

/// The work that logs a line of a run, and the task that it belongs to.
struct Logger {
  Logger(const Trace& run, std::size_t line) : trace(run) {
    const std::vector<std::size_t> events = trace.events_of_lines();
    at = line < events.size() ? events[line] : trace.events.size() - 1;
    work = trace.events[start_of_callback(trace, at)].work;
    task = task_of(trace, trace.causes(), work);
    if (source() == Source::Error &&
        trace.works[trace.works[task].parent].source == Source::Rejection)
      task = trace.works[task].parent;
  }

  Source source() const { return trace.works[task].source; }
  bool follows(EventKind kind, std::optional<WorkId> of = {}) const {
    return std::ranges::any_of(std::span(trace.events).first(at), [&](const Event& event) {
      return event.kind == kind && event.work == of.value_or(event.work);
    });
  }

  const Trace& trace;
  std::size_t at;
  WorkId work;
  WorkId task;
};

Rule habit_between_timers(const Logger& due, const Logger& came) {
  for (const Logger* timer : {&due, &came}) {
    if (timer->follows(EventKind::Refresh, timer->task))
      return due.trace.cites(Rule::RefreshQuirk, due.at) ? Rule::RefreshQuirk : Rule::RefreshPlace;
  }
  for (const Logger* timer : {&due, &came}) {
    if (timer->trace.works[timer->task].repeats && timer->follows(EventKind::End, timer->task))
      return Rule::NodeIntervalRearm;
  }
  for (const Rule rule : {Rule::StaleExpiry, Rule::TimerPass}) {
    if (due.trace.cites(rule, due.at)) return rule;
  }
  return Rule::NodeTimerOrder;
}

}  // namespace

Departure find_departure(const Trace& nearest, std::size_t followed,
                         std::span<const std::string> rest) {
  const Lines all = nearest.lines();
  const std::vector<std::size_t> events = nearest.events_of_lines();
  if (followed >= all.size()) return {Slip::Extra};
  Departure departure{Slip::Lost, events[followed]};
  const bool is_lost = std::ranges::count(rest, all[followed]) == 0;
  if (rest.empty()) return departure;
  const auto came =
      std::find(all.begin() + static_cast<std::ptrdiff_t>(followed) + 1, all.end(), rest[0]);
  if (came == all.end()) {
    departure.slip = is_lost ? Slip::Changed : Slip::Extra;
  } else {
    departure.came = events[static_cast<std::size_t>(came - all.begin())];
    departure.slip = is_lost ? Slip::Lost : Slip::Swapped;
  }
  return departure;
}

Rule broken_promise(const Trace& nearest, const Departure& departure, Profile profile,
                    Entry entry) {
  Rule rule = promise_behind(rule_for_departure(nearest, departure, profile, entry));
  // A signal's listeners run inside the call that aborts it.
  if (rule == Rule::RunToCompletion && nearest.cites(Rule::AbortOrder)) rule = Rule::AbortOrder;
  return is_binding(rule, profile) ? rule : Rule::ExactlyOnce;
}

Rule rule_for_a_hang(const Trace& nearest, Profile profile) {
  for (WorkId work = 0; work < nearest.works.size(); ++work) {
    const std::optional<Rule> rule = nearest.works[work].source == Source::Timer
                                         ? rule_of_unusual_task(nearest, work, profile)
                                         : std::nullopt;
    if (rule && rule != Rule::Refresh) return *rule;
  }
  return Rule::ExactlyOnce;
}

Rule broken_habit(const Trace& in_node, const Trace& other, std::size_t followed) {
  const Logger due(in_node, followed);
  const Logger came(other, followed);
  const auto involves = [&](Source source) {
    return due.source() == source || came.source() == source;
  };
  if (involves(Source::Rejection)) return Rule::RejectionsInDrain;
  if (involves(Source::Error)) return Rule::HandlerBeforeJobs;
  if (due.work != due.task || came.work != came.task) {
    if (in_node.cites(Rule::ThrowPostponesDrain, due.at) || came.follows(EventKind::Throw))
      return Rule::ThrowPostponesDrain;
  }
  if (involves(Source::Close))
    return due.source() == came.source() ? Rule::CloseReverse : Rule::ClosePhase;
  if (involves(Source::Port)) return Rule::PortInPoll;
  if (due.source() == Source::Timer && came.source() == Source::Timer)
    return habit_between_timers(due, came);
  if (due.source() == Source::Timer)
    return follows_only_the_script(in_node, due.task) ? Rule::OpeningTimerPhase : Rule::TimerPass;
  if (came.source() == Source::Timer)
    return due.source() == Source::Immediate ? Rule::TimerThenImmediate : Rule::TimerPass;
  return involves(Source::Io) ? Rule::PollBatch : Rule::NodeListenerList;
}

Rule promise_behind(Rule rule) {
  using enum Rule;
  switch (rule) {
    case ClampDepartures: return NestingClamp;
    case IntervalDepartures: return IntervalRearm;
    case PortClose: return PortFifo;
    case IdleTiming: return IdleFifo;
    case NodeIntervalRearm: return ListFifo;
    case ThrowPostponesDrain: return Drain;
    default: return rule;
  }
}

}  // namespace loopcheck
