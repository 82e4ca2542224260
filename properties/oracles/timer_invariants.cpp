#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "properties/oracles/invariants.hpp"

namespace loopcheck {
namespace {

using Wait = TimerWaits::Wait;

/// Reconstructs the waits that ended in a callback, in the order they did.
class Waits {
 public:
  explicit Waits(const Observation& seen) : seen_(seen) {
    for (; position_ < seen.trace.events.size(); ++position_) follow(position_);
  }

  TimerWaits waits;

 private:
  Millis millis_at(std::size_t at) const { return seen_.trace.events[at].time / kMicrosPerMilli; }

  void follow(std::size_t at) {
    const Event& event = seen_.trace.events[at];
    if (event.work == kNoWork) return;
    const Source source = seen_.work(event.work).source;
    const bool in_node = seen_.profile == Profile::Node;
    if (event.kind == EventKind::Begin || event.kind == EventKind::Resume) {
      WorkId origin = event.work;
      while (seen_.work(origin).source == Source::Error) origin = seen_.work(origin).parent;
      in_microtask_ = is_job(seen_.work(origin).source);
    }
    // Node restarts an interval as its callback returns, and HTML when its task is over.
    const bool task_begins =
        event.kind == EventKind::Begin && !is_job(source) && source != Source::Error;
    if (running_ && (in_node ? event.kind == EventKind::End : task_begins)) {
      const Wait last = *std::exchange(running_, std::nullopt);
      if (seen_.work(last.work).repeats) {
        begin_wait(last.work, in_node ? millis_at(last.fired_at) : millis_at(at - 1), last.level)
            .is_repeat = true;
      }
    }
    if (source != Source::Timer) return;

    if (event.kind == EventKind::Enqueue) {
      begin_wait(event.work, millis_at(at), running_ && !in_microtask_ ? running_->level : 0);
    } else if (event.kind == EventKind::Refresh) {
      const auto old = waiting_.find(event.work);
      const bool was_due =
          old != waiting_.end() &&
          (old->second.may_fire_at_once || old->second.start + old->second.delay <= millis_at(at));
      Wait& wait = begin_wait(event.work, millis_at(at), 0);
      wait.altered_by = wait.altered_by.value_or(Rule::Refresh);
      wait.may_fire_at_once = was_due;
    } else if (event.kind == EventKind::Begin) {
      if (auto wait = waiting_.extract(event.work)) {
        waits.deadlines[wait.mapped().sequence].fired_at = wait.mapped().fired_at = at;
        running_ = waits.fired.emplace_back(wait.mapped());
      }
    }
  }

  Wait& begin_wait(WorkId work, Millis start, int outer_level) {
    const double given = seen_.work(work).delay;
    Wait wait{work,         waits.deadlines.size(), start, coerced_delay(given, seen_.profile),
              std::nullopt, outer_level + 1};
    if (static_cast<double>(wait.delay) != given && given != 0) {
      wait.altered_by =
          seen_.profile == Profile::Node ? Rule::NodeDelayCoercion : Rule::DelayCoercion;
    }
    if (seen_.profile == Profile::Browser && outer_level > 5 && wait.delay < 4) {
      wait.delay = 4;
      wait.altered_by = Rule::NestingClamp;
    }
    waits.deadlines.push_back({work, position_, start + wait.delay});
    return waiting_.insert_or_assign(work, wait).first->second;
  }

  const Observation& seen_;
  std::map<WorkId, Wait> waiting_;
  std::optional<Wait> running_;
  bool in_microtask_ = false;
  std::size_t position_ = 0;
};

}  // namespace

Millis coerced_delay(double delay, Profile profile) {
  if (profile == Profile::Node)
    return delay >= 1 && delay <= INT32_MAX ? static_cast<Millis>(delay) : 1;
  if (profile == Profile::Core) return static_cast<Millis>(delay);
  const auto wrapped =
      std::isfinite(delay) ? static_cast<Millis>(std::remainder(std::trunc(delay), 0x1p32)) : 0;
  return wrapped < 0 || wrapped > INT32_MAX ? 0 : wrapped;
}

const TimerWaits& Observation::timers() const {
  if (!timers_) timers_ = runs_any(Source::Timer) ? Waits(*this).waits : TimerWaits();
  return *timers_;
}

std::optional<Violation> no_timer_is_early(const Observation& observation) {
  for (const Wait& wait : observation.timers().fired) {
    const Millis waited =
        observation.trace.events[wait.fired_at].time / kMicrosPerMilli - wait.start;
    if (waited >= wait.delay || wait.may_fire_at_once) continue;
    return Violation{wait.altered_by.value_or(Rule::TimerNotEarly), wait.fired_at,
                     fmt::format("{} fired after {} ms, and had to wait {}",
                                 observation.trace.describe(wait.work), waited, wait.delay),
                     wait.altered_by.has_value()};
  }
  return std::nullopt;
}

// In Node only timers of the same delay are ordered. Elsewhere a timer precedes every later one
// whose delay is at least as long.
std::optional<Violation> timers_keep_their_order(const Observation& observation) {
  const bool in_node = observation.profile == Profile::Node;
  const std::vector<Wait>& waits = observation.timers().fired;
  // Of the waits that have fired, for each delay the one that began last.
  std::map<Millis, const Wait*> youngest;
  for (const Wait& wait : waits) {
    if (wait.may_fire_at_once) continue;
    for (auto entry = youngest.lower_bound(wait.delay);
         entry != youngest.end() && (!in_node || entry->first == wait.delay); ++entry) {
      const Wait& earlier = *entry->second;
      if (earlier.sequence < wait.sequence) continue;
      Rule rule = rule_for_fifo(Source::Timer, observation.profile);
      for (const Wait* either : {&wait, &earlier}) {
        if (either->is_repeat) rule = in_node ? Rule::NodeIntervalRearm : Rule::IntervalRearm;
      }
      return Violation{earlier.altered_by.value_or(wait.altered_by.value_or(rule)),
                       earlier.fired_at,
                       fmt::format("{} fired before {}, which was started first",
                                   observation.trace.describe(earlier.work),
                                   observation.trace.describe(wait.work)),
                       earlier.altered_by || wait.altered_by};
    }
    youngest[wait.delay] = &wait;
  }
  return std::nullopt;
}

// Whatever is started later is due no sooner than now, so the keys of what runs never go down.
std::optional<Violation> deadlines_come_in_order(const Observation& observation) {
  using Key = std::pair<Micros, std::size_t>;
  const std::vector<Event>& events = observation.trace.events;
  std::map<std::size_t, Key> keys_of_firings;
  for (const TimerDeadline& wait : observation.timers().deadlines) {
    // A repeat is noticed only as the next task begins.
    const Micros start =
        events[wait.from - (events[wait.from].kind == EventKind::Begin ? 1 : 0)].time;
    keys_of_firings[wait.fired_at] = {std::max(start, wait.due * kMicrosPerMilli), wait.from};
  }
  std::vector<Key> keys_of_tasks(observation.trace.works.size());
  std::pair<Key, std::size_t> latest;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const Event& event = events[at];
    if (event.kind == EventKind::Enqueue) keys_of_tasks[event.work] = {event.time, at};
    if (event.kind != EventKind::Begin) continue;
    const Work& work = observation.work(event.work);
    if (work.source != Source::Immediate &&
        (work.source != Source::Timer || !keys_of_firings.contains(at)))
      continue;
    const Key key = work.source == Source::Timer ? keys_of_firings[at] : keys_of_tasks[event.work];
    if (key < latest.first) {
      const WorkId first = events[latest.second].work;
      const bool repeats = work.repeats || observation.work(first).repeats;
      return Violation{
          repeats ? Rule::IntervalRearm : Rule::DeadlineOrder, latest.second,
          fmt::format("{} ran before {}, which was due first", observation.trace.describe(first),
                      observation.trace.describe(event.work)),
          true};
    }
    latest = {key, at};
  }
  return std::nullopt;
}

}  // namespace loopcheck
