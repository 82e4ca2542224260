#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/trace.hpp"

namespace loopcheck::reference {

/// Which timers may fire next. Step 5.2 of HTML's #run-steps-after-a-timeout makes a timer wait for
/// each one that was started before it with a delay no longer than its own, and for no other.
///
/// Where the rule leaves one timer, finding it takes logarithmic time.
class PairRule {
 public:
  /// Starts are numbered upwards. Engines may disagree on a timer's delay or on when it was
  /// started, so each is a range.
  struct Wait {
    Millis least_delay;
    Millis most_delay;
    std::uint64_t first_start;
    std::uint64_t last_start;
  };

  /// With `keeps_lists`, a timer may follow on from an older one of the same delay, and so overtake
  /// whatever that one could. That is how Node departs from the rule.
  explicit PairRule(bool keeps_lists) : keeps_lists_(keeps_lists) {}

  /// Replaces the timer's earlier wait, if it has one.
  void add(WorkId timer, Wait wait);
  /// With `list_lingers`, the timer's list outlasts its last timer.
  void remove(WorkId timer, bool list_lingers = false);
  bool empty() const { return waits_.empty(); }
  const Wait* find(WorkId timer) const;

  std::vector<WorkId> permitted() const;

 private:
  /// The timers of one delay.
  struct List {
    /// The earliest start that any of them may count as.
    std::uint64_t since;
    std::set<std::pair<std::uint64_t, WorkId>> timers = {};
  };

  bool keeps_lists_;
  std::map<WorkId, Wait> waits_;
  std::map<Millis, List> lists_;
  std::set<std::pair<std::uint64_t, Millis>> lists_by_age_;
  std::map<Millis, std::uint64_t> lingering_since_;
};

}  // namespace loopcheck::reference
