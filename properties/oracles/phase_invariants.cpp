// The order of whole groups of tasks: Node's phases and exit, and a browser's frames and
// priorities.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "properties/oracles/invariants.hpp"

namespace loopcheck {
namespace {

/// Follows the callbacks of a source whose batch takes all that waits when it begins.
class Batches {
 public:
  Batches(const Observation& seen, Source source) : seen_(seen), source_(source) {}

  /// Returns whether the event begins a batch.
  bool follow(const Event& event) {
    if (event.work == kNoWork || seen_.work(event.work).source != source_) return false;
    if (event.kind == EventKind::Enqueue && seen_.ever_runs(event.work)) waiting.insert(event.work);
    if (event.kind != EventKind::Begin) return false;
    const bool begins = rest.empty();
    if (begins) rest.swap(waiting);
    rest.erase(event.work);
    waiting.erase(event.work);
    return begins;
  }

  /// Of the batch that is under way, and for a later one.
  std::set<WorkId> rest;
  std::set<WorkId> waiting;

 private:
  const Observation& seen_;
  Source source_;
};

bool begins_a_task(const Observation& seen, const Event& event) {
  if (event.kind != EventKind::Begin) return false;
  const Source source = seen.work(event.work).source;
  return !is_job(source) && source != Source::Error;
}

Violation came_before(const Observation& seen, Rule rule, std::size_t at, WorkId waiting,
                      std::string_view which) {
  return {rule, at,
          fmt::format("{} ran before {}, {}", seen.trace.describe(seen.trace.events[at].work),
                      seen.trace.describe(waiting), which)};
}

/// A timer that fires after event `at`, and was overdue at `time`.
std::optional<WorkId> overdue_timer(std::span<const TimerDeadline> deadlines, std::size_t at,
                                    Micros time) {
  // A list of timers may look up to a millisecond late.
  const auto found = std::ranges::find_if(deadlines, [&](const TimerDeadline& wait) {
    return wait.from < at && wait.fired_at > at && wait.due + 1 < time / kMicrosPerMilli;
  });
  return found == deadlines.end() ? std::nullopt : std::optional(found->work);
}

}  // namespace

std::optional<Violation> phases_come_in_order(const Observation& seen) {
  if (!seen.runs_any(Source::Immediate)) return std::nullopt;
  std::vector<TimerDeadline> fired = seen.timers().deadlines;
  // An interval goes back into its list behind the timers that its callback set, and waits for
  // them.
  std::erase_if(fired, [&](const TimerDeadline& wait) {
    return wait.fired_at == 0 || (seen.work(wait.work).repeats &&
                                  seen.trace.events[wait.from].kind != EventKind::Enqueue);
  });
  Batches immediates(seen, Source::Immediate);
  WorkId previous = 0;
  for (std::size_t at = 0; at < seen.trace.events.size(); ++at) {
    const Event& event = seen.trace.events[at];
    // A throw makes Node go through a phase again.
    if (event.kind == EventKind::Throw) break;
    const bool begins_batch = immediates.follow(event);
    if (!begins_a_task(seen, event)) continue;
    const Source source = seen.work(event.work).source;
    if (source == Source::Rejection) break;
    const Source before = seen.work(std::exchange(previous, event.work)).source;
    if (source != Source::Immediate && !immediates.rest.empty())
      return came_before(seen, Rule::ImmediateBatch, at, *immediates.rest.begin(),
                         "whose batch had begun");
    if (source == Source::Timer && before == Source::Io && !immediates.waiting.empty()) {
      const WorkId skipped = *immediates.waiting.rbegin();
      const bool are_siblings = seen.work(skipped).parent == seen.work(event.work).parent;
      Violation violation = came_before(seen, are_siblings ? Rule::IoThenImmediate : Rule::Phases,
                                        at, skipped, "straight after I/O");
      violation.is_inferred = !are_siblings;
      return violation;
    }
    if (!begins_batch || before != Source::Immediate) continue;
    if (const std::optional<WorkId> timer =
            overdue_timer(fired, at, seen.trace.events[at - 1].time))
      return came_before(seen, Rule::ImmediateBatch, at, *timer,
                         "which was due when the last batch ended");
  }
  return std::nullopt;
}

std::optional<Violation> exit_events_come_last(const Observation& seen) {
  if (!seen.runs_any(Source::Lifecycle)) return std::nullopt;
  // Timers, immediates and requests that keep the loop alive.
  std::set<WorkId> waiting;
  bool is_exiting = false;
  for (std::size_t at = 0; at < seen.trace.events.size(); ++at) {
    const Event& event = seen.trace.events[at];
    if (event.work == kNoWork) continue;
    const Work& work = seen.work(event.work);
    const bool is_task = work.source == Source::Timer || work.source == Source::Immediate ||
                         work.source == Source::Io;
    if (event.kind == EventKind::Enqueue && is_task) waiting.insert(event.work);
    if (event.kind == EventKind::Begin || event.kind == EventKind::Cancel ||
        event.kind == EventKind::Ref)
      waiting.erase(event.work);
    if (!begins_a_task(seen, event)) continue;
    if (is_exiting)
      return Violation{Rule::ExitEvent, at,
                       seen.trace.describe(event.work) + " ran after the exit event"};
    if (work.source != Source::Lifecycle) continue;
    if (!waiting.empty())
      return came_before(seen, Rule::BeforeExit, at, *waiting.begin(), "which kept the loop alive");
    is_exiting = work.rule == Rule::ExitEvent;
  }
  return std::nullopt;
}

std::optional<Violation> posted_tasks_go_by_priority(const Observation& seen) {
  if (!seen.runs_any(Source::Posted)) return std::nullopt;
  std::map<WorkId, std::int64_t> priorities;
  // The most urgent first, and then the oldest.
  std::set<std::pair<std::int64_t, WorkId>> waiting;
  for (std::size_t at = 0; at < seen.trace.events.size(); ++at) {
    const Event& event = seen.trace.events[at];
    const bool changes = event.kind == EventKind::Prioritize || event.kind == EventKind::Cancel ||
                         event.kind == EventKind::Begin;
    if (!changes || seen.work(event.work).source != Source::Posted) continue;
    if (event.kind == EventKind::Begin && !waiting.empty() && waiting.begin()->second != event.work)
      return came_before(seen, Rule::TaskPriority, at, waiting.begin()->second,
                         "which was more urgent or older");
    waiting.erase({-priorities[event.work], event.work});
    if (event.kind == EventKind::Prioritize)
      waiting.emplace(-(priorities[event.work] = event.subject), event.work);
  }
  return std::nullopt;
}

std::optional<Violation> frames_run_in_batches(const Observation& seen) {
  if (!seen.runs_any(Source::Frame)) return std::nullopt;
  Batches frames(seen, Source::Frame);
  Micros frame_time = -kFramePeriod;
  for (std::size_t at = 0; at < seen.trace.events.size(); ++at) {
    const Event& event = seen.trace.events[at];
    if (frames.follow(event) &&
        event.time < std::exchange(frame_time, event.time) + seen.frame_period)
      return Violation{Rule::FrameBatch, at,
                       seen.trace.describe(event.work) + " ran in the frame that requested it"};
    if (begins_a_task(seen, event) && seen.work(event.work).source != Source::Frame &&
        !frames.rest.empty())
      return came_before(seen, Rule::FrameBatch, at, *frames.rest.begin(), "whose frame had begun");
  }
  return std::nullopt;
}

}  // namespace loopcheck
