#pragma once

#include <algorithm>

#include "properties/oracles/invariants.hpp"

// Judges the trace of a loop that may take any order that its contract permits. The whole trace is
// in sight, so there is nothing to search, and the time grows with its length alone.
namespace loopcheck {

/// What a loop is held to.
struct Terms {
  Profile profile = Profile::Core;
  RuleSet waived = {};
  bool unordered_ties = false;
  bool cached_clock = false;
  Micros precision = kMicrosPerMilli;
  bool has_virtual_time = false;

  bool waives(Rule rule) const { return waived[index_of(rule)]; }
  Rule rule_for_checkpoints() const {
    return profile == Profile::Node ? Rule::Drain : Rule::MicrotasksBeforeMacrotasks;
  }
  Rule rule_for_reports() const {
    return profile == Profile::Core ? Rule::RejectionTracking
                                    : rule_for_fifo(Source::Rejection, profile);
  }
  /// What the loop is given for a timer of a program in that profile. Many loops take a period of 0
  /// for a timer that does not repeat.
  Millis delay_of(const Work& timer, Profile language) const {
    const auto delay = static_cast<double>(coerced_delay(timer.delay, language));
    return std::max<Millis>(coerced_delay(delay, profile), timer.repeats ? 1 : 0);
  }
};

struct ObservedLoop {
  const Trace& trace;
  /// The program's profile, which may have APIs that the loop's own lacks.
  Profile language;
  /// The loop ran out of work by itself.
  bool finished;
  /// The jobs whose place depends on what it costs one promise to adopt another.
  std::span<const WorkId> adoption_jobs;
};

/// The first violation of each invariant, the earliest first.
std::vector<Violation> check_terms(const ObservedLoop& loop, const Terms& terms);

/// Timers that are early, late or out of order, and waits while work is ready.
std::optional<Violation> check_timing(const Observation& seen, Profile language,
                                      const Terms& terms);

}  // namespace loopcheck
