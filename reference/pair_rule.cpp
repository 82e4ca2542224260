#include "reference/pair_rule.hpp"

#include <algorithm>

namespace loopcheck::reference {

void PairRule::add(WorkId timer, Wait wait) {
  remove(timer, true);
  waits_[timer] = wait;
  List& list = lists_.try_emplace(wait.least_delay, List{wait.first_start}).first->second;
  lists_by_age_.erase({list.since, wait.least_delay});
  const auto lingering = lingering_since_.extract(wait.least_delay);
  list.since =
      std::min({list.since, wait.first_start, lingering ? lingering.mapped() : UINT64_MAX});
  list.timers.emplace(wait.first_start, timer);
  lists_by_age_.emplace(list.since, wait.least_delay);
}

void PairRule::remove(WorkId timer, bool list_lingers) {
  const auto wait = waits_.extract(timer);
  if (wait.empty()) return;
  const Millis delay = wait.mapped().least_delay;
  List& list = lists_.at(delay);
  lists_by_age_.erase({list.since, delay});
  list.timers.erase({wait.mapped().first_start, timer});
  if (list.timers.empty()) {
    if (list_lingers && keeps_lists_) lingering_since_[delay] = list.since;
    lists_.erase(delay);
    return;
  }
  if (!keeps_lists_) list.since = list.timers.begin()->first;
  lists_by_age_.emplace(list.since, delay);
}

const PairRule::Wait* PairRule::find(WorkId timer) const {
  const auto found = waits_.find(timer);
  return found == waits_.end() ? nullptr : &found->second;
}

// Only permitted timers need to be tried as the ones to wait for, since waiting is transitive.
std::vector<WorkId> PairRule::permitted() const {
  std::vector<WorkId> timers;
  std::map<Millis, std::uint64_t> earliest_start_by_delay;
  const auto earliest_start_up_to = [&](Millis delay) {
    std::uint64_t earliest = UINT64_MAX;
    for (const auto& [other_delay, start] : earliest_start_by_delay) {
      if (other_delay > delay) break;
      earliest = std::min(earliest, start);
    }
    return earliest;
  };
  for (const auto& [since, delay] : lists_by_age_) {
    if (since > earliest_start_up_to(lists_.begin()->first)) break;
    std::uint64_t barrier = earliest_start_up_to(delay);
    if (keeps_lists_ && since <= barrier) barrier = UINT64_MAX;
    for (const auto& [first_start, timer] : lists_.at(delay).timers) {
      if (first_start > barrier) break;
      timers.push_back(timer);
      const Wait& wait = waits_.at(timer);
      if (wait.most_delay == delay) barrier = std::min(barrier, wait.last_start);
      std::uint64_t& earliest =
          earliest_start_by_delay.try_emplace(wait.most_delay, UINT64_MAX).first->second;
      earliest = std::min(earliest, wait.last_start);
    }
  }
  // A list may hold a timer that is younger than one in a list that came after it.
  std::erase_if(timers, [&](WorkId timer) {
    const Wait& wait = waits_.at(timer);
    return !keeps_lists_ && wait.first_start > earliest_start_up_to(wait.least_delay);
  });
  return timers;
}

}  // namespace loopcheck::reference
