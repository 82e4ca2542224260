#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/trace.hpp"

// What has to hold of any trace, whichever scheduler made it. This code knows neither scheduler.
namespace loopcheck {

struct Violation {
  Rule rule;
  /// The index of the event at fault; the number of events if something never happened.
  std::size_t at;
  std::string explanation;
  /// The rule is one that applied at that place, which in a large program can be a coincidence.
  bool is_inferred = false;
};

/// A timer's wait, which begins at event `from`.
struct TimerDeadline {
  WorkId work;
  std::size_t from;
  Millis due;
  /// The event that ends the wait, or 0 if it never fires.
  std::size_t fired_at = 0;
};

struct TimerWaits {
  /// One wait of a timer: its first, a repeat, or one after refresh().
  struct Wait {
    WorkId work;
    /// Counts up in the order the waits began.
    std::size_t sequence;
    Millis start;
    Millis delay;
    /// The rule that made the delay or the start other than what the program asked for.
    std::optional<Rule> altered_by;
    /// The nesting level of the task that ends it.
    int level = 0;
    /// Node may fire a timer at once if it was already due when it was refreshed.
    bool may_fire_at_once = false;
    bool is_repeat = false;
    std::size_t fired_at = 0;
  };

  /// In the order they ended in a callback.
  std::vector<Wait> fired;
  /// Of every wait, fired or not.
  std::vector<TimerDeadline> deadlines;
};

/// A trace, with what the invariants need to know about its run.
class Observation {
 public:
  /// `finished` says that the loop ran out of work by itself.
  Observation(const Trace& observed, Profile host, Entry start, bool finished);

  const Work& work(WorkId id) const { return trace.works[id]; }
  /// Work that never runs is a matter for one invariant, and the others pass over it.
  bool ever_runs(WorkId id) const { return runs_[id] != 0; }
  bool runs_any(Source source) const {
    return (sources_ >> static_cast<unsigned>(source) & 1U) != 0;
  }
  const TimerWaits& timers() const;
  /// Leaves a job's place among the others open.
  void pass_over(WorkId job) { runs_[job] = 0; }

  const Trace& trace;
  const Profile profile;
  const Entry entry;
  bool is_complete;
  /// An invariant that guards several rules looks past these, so that they hide no other.
  RuleSet waived;
  /// The least time from one frame to the next, or 0 if that is not known.
  Micros frame_period = kFramePeriod;

 private:
  std::vector<std::uint8_t> runs_;
  unsigned sources_ = 0;
  mutable std::optional<TimerWaits> timers_;
};

struct Invariant {
  std::string_view name;
  ProfileSet profiles;
  std::optional<Violation> (*check)(const Observation&);
  /// The profiles in which it holds of any loop, and not only of one with the pinned policy.
  ProfileSet binds_any_loop = {};
};

/// More specific ones come first.
std::span<const Invariant> invariants();

/// The earliest violation of any invariant of the profile.
std::optional<Violation> check_invariants(const Observation& observation);

inline Rule rule_for_cancelling(Source source, Profile profile) {
  return info_of(source, profile).cancelling;
}
inline Rule rule_for_fifo(Source source, Profile profile) { return info_of(source, profile).order; }

// In timer_invariants.cpp.
/// The whole milliseconds that a profile makes of a delay, before any clamp.
Millis coerced_delay(double delay, Profile profile);
std::optional<Violation> timers_keep_their_order(const Observation& observation);
std::optional<Violation> no_timer_is_early(const Observation& observation);
std::optional<Violation> deadlines_come_in_order(const Observation& observation);

// In phase_invariants.cpp.
std::optional<Violation> phases_come_in_order(const Observation& observation);
std::optional<Violation> posted_tasks_go_by_priority(const Observation& observation);
std::optional<Violation> exit_events_come_last(const Observation& observation);
std::optional<Violation> frames_run_in_batches(const Observation& observation);

}  // namespace loopcheck
