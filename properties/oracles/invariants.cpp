#include "properties/oracles/invariants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

namespace loopcheck {
namespace {

using enum EventKind;
using MaybeViolation = std::optional<Violation>;

MaybeViolation overtook(const Observation& seen, Rule rule, std::size_t at, WorkId waiting) {
  return Violation{rule, at,
                   fmt::format("{} ran before {}", seen.trace.describe(seen.trace.events[at].work),
                               seen.trace.describe(waiting))};
}

MaybeViolation misbehaved(const Observation& seen, Rule rule, std::size_t at,
                          std::string_view how) {
  return Violation{rule, at,
                   fmt::format("{} {}", seen.trace.describe(seen.trace.events[at].work), how)};
}

/// The jobs of one source that are waiting, oldest first.
class WaitingJobs {
 public:
  WaitingJobs(const Observation& seen, Source source) : seen_(seen), source_(source) {
    if (seen.runs_any(source)) queue_.reserve(seen.trace.works.size());
  }

  void follow(const Event& event) {
    if ((event.kind != Enqueue && event.kind != Begin) || seen_.work(event.work).source != source_)
      return;
    if (event.kind == Enqueue) {
      if (seen_.ever_runs(event.work)) queue_.push_back(event.work);
    } else if (const auto found = std::find(queue_.begin() + head_, queue_.end(), event.work);
               found != queue_.end()) {
      std::rotate(queue_.begin() + head_++, found, found + 1);
    }
  }
  bool empty() const { return head_ == std::ssize(queue_); }
  WorkId oldest() const { return queue_.begin()[head_]; }
  std::span<const WorkId> ahead_of(WorkId job) const {
    return {queue_.begin() + head_, std::find(queue_.begin() + head_, queue_.end(), job)};
  }

 private:
  const Observation& seen_;
  Source source_;
  std::vector<WorkId> queue_;
  std::ptrdiff_t head_ = 0;
};

/// The rule that a thenable breaks by being called at once. Only these two count that job as
/// theirs.
Rule rule_for_a_skipped_job(const Work& job) {
  return job.rule == Rule::FinallyCost || job.rule == Rule::AsyncReturn ? job.rule
                                                                        : Rule::ResolveThenable;
}

MaybeViolation callbacks_run_to_completion(const Observation& seen) {
  WorkId running = kNoWork;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Begin || event.kind == Resume) {
      if (running != kNoWork) {
        const Work& work = seen.work(event.work);
        return misbehaved(
            seen, work.is_thenable_job ? rule_for_a_skipped_job(work) : Rule::RunToCompletion, at,
            "ran in the middle of " + seen.trace.describe(running));
      }
      running = event.work;
    }
    if (event.kind == End) running = kNoWork;
    ++at;
  }
  return std::nullopt;
}

MaybeViolation cancelled_work_never_runs(const Observation& seen) {
  std::vector<bool> cancelled(seen.trace.works.size());
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Cancel) cancelled[event.work] = true;
    if (event.kind == Begin && cancelled[event.work]) {
      return misbehaved(seen, rule_for_cancelling(seen.work(event.work).source, seen.profile), at,
                        "ran after it was cleared");
    }
    ++at;
  }
  return std::nullopt;
}

/// Whether the loop may end with this work still waiting.
bool may_be_left(const Observation& seen, WorkId id) {
  const Work& work = seen.work(id);
  // In Node a port may be stopped, closed or unref'd with messages waiting.
  bool excused = work.source == Source::Port;
  for (const Event& event : seen.trace.events) {
    if (event.kind == Ref && event.work == id) excused = event.subject == 0;
    if (work.source != Source::Port) continue;
    const bool started = event.kind == StartPort && event.subject == work.subject &&
                         seen.profile == Profile::Browser;
    const bool passed_over = event.kind == Begin && event.work > id &&
                             seen.work(event.work).source == Source::Port &&
                             seen.work(event.work).subject == work.subject;
    if (started || passed_over) return false;
  }
  return excused;
}

MaybeViolation nothing_is_lost_or_repeated(const Observation& seen) {
  std::vector<std::uint8_t> is_owed(seen.trace.works.size());
  std::vector<std::uint8_t> may_run(seen.trace.works.size());
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Enqueue) is_owed[event.work] = may_run[event.work] = 1;
    if (event.kind == Refresh) may_run[event.work] = 1;
    if (event.kind == Cancel) is_owed[event.work] = 0;
    if (event.kind == Begin && !seen.work(event.work).repeats) {
      // A port's close callback is queued by the scheduler, out of the trace's sight.
      if (may_run[event.work] == 0 && seen.work(event.work).source != Source::Close) {
        return misbehaved(seen, Rule::ExactlyOnce, at, "ran when it was not waiting to");
      }
      is_owed[event.work] = may_run[event.work] = 0;
    }
    ++at;
  }
  for (WorkId id = 0; seen.is_complete && id < is_owed.size(); ++id) {
    if (is_owed[id] == 0 || may_be_left(seen, id)) continue;
    const bool stopped_repeating = seen.work(id).repeats && seen.ever_runs(id);
    return Violation{
        Rule::ExactlyOnce, seen.trace.events.size(),
        seen.trace.describe(id) + (stopped_repeating ? " stopped repeating" : " never ran")};
  }
  return std::nullopt;
}

MaybeViolation reactions_run_in_attachment_order(const Observation& seen) {
  // Reactions are numbered as they are attached.
  std::vector<PromiseId> promise_of(seen.trace.works.size(), kNoWork);
  std::vector<WorkId> last_run;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Attach) {
      promise_of[event.work] = event.subject;
      if (event.subject >= last_run.size()) last_run.resize(2 * event.subject + 64);
    }
    if (event.kind == Begin && promise_of[event.work] != kNoWork && seen.ever_runs(event.work)) {
      const WorkId previous = std::exchange(last_run[promise_of[event.work]], event.work);
      if (previous > event.work) {
        std::size_t first = at;
        while (seen.trace.events[first].kind != Begin || seen.trace.events[first].work != previous)
          --first;
        return overtook(seen, Rule::ReactionOrder, first, event.work);
      }
    }
    ++at;
  }
  return std::nullopt;
}

// If one kind of job accounts for all that is out of place, by coming late or by being called at
// once, the fault is in what that kind costs, and not in the queue.
MaybeViolation microtasks_run_in_order(const Observation& seen) {
  WaitingJobs microtasks(seen, Source::Microtask);
  MaybeViolation first;
  std::optional<Rule> late;
  std::optional<Rule> early;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Begin && seen.work(event.work).source == Source::Microtask &&
        seen.ever_runs(event.work) && !microtasks.empty() && microtasks.oldest() != event.work) {
      const Work& job = seen.work(event.work);
      const Event& before = seen.trace.events[at - 1];
      if (!first) {
        first = overtook(seen, Rule::JobFifo, at, microtasks.oldest());
        late = seen.work(microtasks.oldest()).rule;
        early = rule_for_a_skipped_job(job);
      }
      if (late == Rule::ReactionOrder || late == Rule::JobFifo) late.reset();
      for (const WorkId overtaken : microtasks.ahead_of(event.work)) {
        if (late != seen.work(overtaken).rule) late.reset();
      }
      if (!job.is_thenable_job || before.kind != Enqueue || before.work != event.work)
        early.reset();
      if (early && early != rule_for_a_skipped_job(job)) early = Rule::ResolveThenable;
      if (!late && !early) break;
    }
    microtasks.follow(event);
    ++at;
  }
  if (first) {
    first->rule = late.value_or(early.value_or(Rule::JobFifo));
    first->is_inferred = late && early;
  }
  return first;
}

/// The rule that wants the job queues empty before this event, if one does.
/// `previous` is the work that began last, error reports aside.
std::optional<Rule> rule_that_needs_a_checkpoint(const Observation& seen, const Event& event,
                                                 WorkId previous) {
  const Work& work = seen.work(event.work);
  if (is_job(work.source) || work.source == Source::Script) return std::nullopt;
  if (seen.profile == Profile::Node) {
    if (work.source == Source::Error) return std::nullopt;
    if (work.source != Source::Rejection) return Rule::Drain;
    if (seen.work(previous).source == Source::Rejection) return std::nullopt;
    return Rule::NodeRejectionReport;
  }
  // Only HTML asks for a checkpoint between two reports.
  if (seen.profile == Profile::Core && work.source == Source::Rejection &&
      seen.work(previous).source == Source::Rejection)
    return std::nullopt;
  if (work.source == Source::Error) {
    const Source thrower = seen.work(work.parent).source;
    if (seen.profile != Profile::Browser || event.kind == Resume || is_job(thrower) ||
        thrower == Source::Script || thrower == Source::Error)
      return std::nullopt;
    return Rule::ErrorVsMicrotasks;
  }
  return event.kind == Resume ? Rule::ListenerCheckpoint : Rule::MicrotasksBeforeMacrotasks;
}

/// Looks for a task that starts while a job waits, in a checkpoint that was skipped or in one that
/// was `cut_short`.
MaybeViolation no_job_waits_for_a_task(const Observation& seen, bool cut_short) {
  WaitingJobs microtasks(seen, Source::Microtask);
  WaitingJobs ticks(seen, Source::Tick);
  WorkId previous = 0;
  // In Node, a handled throw may put the drain off until after the next callback.
  bool postponed = false;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Throw && seen.profile == Profile::Node)
      postponed |= seen.work(event.work).source != Source::Microtask;
    if (event.kind == Begin || event.kind == Resume) {
      const std::optional<Rule> rule = rule_that_needs_a_checkpoint(seen, event, previous);
      const bool excused = rule == Rule::Drain && std::exchange(postponed, false);
      if (rule && !excused && !seen.waived[index_of(*rule)] &&
          is_job(seen.work(previous).source) == cut_short &&
          !(ticks.empty() && microtasks.empty())) {
        return overtook(seen, *rule, at, ticks.empty() ? microtasks.oldest() : ticks.oldest());
      }
      if (seen.work(event.work).source != Source::Error) previous = event.work;
    }
    microtasks.follow(event);
    ticks.follow(event);
    ++at;
  }
  return std::nullopt;
}

// Ticks go first, except that a round of microtasks is never interrupted. An ES module is itself
// part of such a round.
MaybeViolation ticks_run_between_rounds_of_microtasks(const Observation& seen) {
  WaitingJobs microtasks(seen, Source::Microtask);
  WaitingJobs ticks(seen, Source::Tick);
  Source previous = Source::Script;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    if (event.kind == Begin && seen.work(event.work).source != Source::Error) {
      const Source source = seen.work(event.work).source;
      const bool after_module = previous == Source::Script && seen.entry == Entry::Module;
      const bool in_round = previous == Source::Microtask || after_module;
      if (source == Source::Microtask && !in_round && !ticks.empty())
        return overtook(seen, Rule::Drain, at, ticks.oldest());
      if (source == Source::Tick && in_round && !microtasks.empty()) {
        return overtook(seen, after_module ? Rule::EntryMode : Rule::Drain, at,
                        microtasks.oldest());
      }
      previous = source;
    }
    microtasks.follow(event);
    ticks.follow(event);
    ++at;
  }
  return std::nullopt;
}

MaybeViolation sources_run_in_order(const Observation& seen) {
  // Work is numbered as it is queued. Each queue remembers its last Begin.
  std::map<std::pair<Source, PortId>, std::size_t> last_begin;
  std::set<PortId> started_ports;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    const std::size_t now = at++;
    if (event.kind == StartPort) started_ports.insert(event.subject);
    if (event.kind != Begin) continue;
    const Work& work = seen.work(event.work);
    if (work.source == Source::Port && !started_ports.contains(work.subject)) {
      return misbehaved(seen, rule_for_fifo(work.source, seen.profile), now,
                        "ran before its port was started");
    }
    // An idle callback with a timeout may overtake.
    if (!info_of(work.source).is_fifo || work.delay != 0 ||
        seen.waived[index_of(rule_for_fifo(work.source, seen.profile))])
      continue;
    const std::size_t before = std::exchange(last_begin[{work.source, work.subject}], now);
    if (seen.trace.events[before].work > event.work)
      return overtook(seen, rule_for_fifo(work.source, seen.profile), before, event.work);
  }
  return std::nullopt;
}

MaybeViolation unhandled_rejections_are_reported(const Observation& seen) {
  const Rule rule =
      seen.profile == Profile::Node ? Rule::NodeRejectionReport : Rule::RejectionReport;
  enum class State : std::uint8_t { Quiet, Unhandled, Handled, Reported };
  std::vector<State> states;
  const auto state_of = [&](PromiseId promise) -> State& {
    if (promise >= states.size()) states.resize(2 * promise + 64);
    return states[promise];
  };
  bool in_node_batch = false;
  for (std::size_t at = 0; const Event& event : seen.trace.events) {
    // Node still reports a promise that gets its handler during the batch.
    if (event.kind == Attach && state_of(event.subject) != State::Reported) {
      state_of(event.subject) = in_node_batch ? State::Reported : State::Handled;
    }
    if (event.kind == Reject && state_of(event.subject) == State::Quiet)
      state_of(event.subject) = State::Unhandled;
    if (event.kind == Begin && seen.work(event.work).source != Source::Error) {
      const Work& work = seen.work(event.work);
      in_node_batch = work.source == Source::Rejection && seen.profile == Profile::Node;
      if (work.source == Source::Rejection &&
          std::exchange(state_of(work.subject), State::Reported) == State::Handled) {
        return misbehaved(seen, rule, at, "came for a promise that had a handler in time");
      }
    }
    ++at;
  }
  if (!seen.is_complete || std::ranges::find(states, State::Unhandled) == states.end())
    return std::nullopt;
  return Violation{rule, seen.trace.events.size(), "an unhandled rejection was never reported"};
}

constexpr auto kInvariants = std::to_array<Invariant>({
    {"RunToCompletion", kEverywhere, callbacks_run_to_completion, kInEveryLoop},
    {"ClearedNeverRuns", kInEveryLoop, cancelled_work_never_runs, kInEveryLoop},
    {"NoCallbackLostOrRunTwice", kEverywhere, nothing_is_lost_or_repeated, kInEveryLoop},
    {"ReactionsInAttachmentOrder", kEverywhere, reactions_run_in_attachment_order, kInEveryLoop},
    {"MicrotaskFifo", kEverywhere, microtasks_run_in_order, kInEveryLoop},
    {"MicrotasksBeforeMacrotasks", kInEveryLoop,
     [](const Observation& seen) { return no_job_waits_for_a_task(seen, false); }, kInEveryLoop},
    {"MicrotaskQueueDrainsFully", kInEveryLoop,
     [](const Observation& seen) { return no_job_waits_for_a_task(seen, true); }, kInEveryLoop},
    {"TicksBeforeMicrotasks", kInNode, ticks_run_between_rounds_of_microtasks, kInEveryLoop},
    {"TaskFifoPerSource", kInEveryLoop, sources_run_in_order, kInEveryLoop},
    {"NoTimerEarly", kInEveryLoop, no_timer_is_early},
    {"TimerOrder", kInEveryLoop, timers_keep_their_order},
    {"DeadlineOrder", kInCore, deadlines_come_in_order},
    {"NodePhases", kInNode, phases_come_in_order, kInNode},
    {"PostedTasksByPriority", kInBrowser, posted_tasks_go_by_priority},
    {"ExitComesLast", kInNode, exit_events_come_last},
    {"FrameBatches", kInBrowser, frames_run_in_batches, kInEveryLoop},
    {"UnhandledRejectionsReported", kInBothHosts, unhandled_rejections_are_reported},
});

}  // namespace

Observation::Observation(const Trace& observed, Profile host, Entry start, bool finished)
    : trace(observed),
      profile(host),
      entry(start),
      is_complete(finished),
      runs_(observed.works.size()) {
  for (const Event& event : trace.events) {
    if (event.kind != Begin) continue;
    runs_[event.work] = 1;
    // Whatever an exit listener starts is left behind.
    is_complete &= work(event.work).rule != Rule::ExitEvent;
    sources_ |= 1U << static_cast<unsigned>(work(event.work).source);
  }
}

std::span<const Invariant> invariants() { return kInvariants; }

std::optional<Violation> check_invariants(const Observation& observation) {
  MaybeViolation earliest;
  for (const Invariant& invariant : kInvariants) {
    if (!invariant.profiles.has(observation.profile)) continue;
    MaybeViolation found = invariant.check(observation);
    if (found && (!earliest || found->at < earliest->at)) earliest = std::move(found);
  }
  return earliest;
}

}  // namespace loopcheck
