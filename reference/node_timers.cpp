// The functions named here are in Node's lib/internal/timers.js and lib/timers.js.
#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/node.hpp"

namespace loopcheck::reference {

// The Timeout constructor
Millis NodeScheduler::coerce_delay(double delay) const {
  return delay >= 1 && delay <= INT32_MAX ? static_cast<Millis>(delay) : 1;
}

void NodeScheduler::set_timer(WorkId work, double delay, bool repeats) {
  const Millis coerced = coerce_delay(delay);
  if (static_cast<double>(coerced) != delay && delay != 0)
    host_.cite(Rule::NodeDelayCoercion, work);
  timers_.emplace(work, Timer{coerced, repeats});
  insert(work, environment_->read_timer_clock(true));
}

// Timeout.prototype.refresh
void NodeScheduler::refresh(WorkId work) {
  if (timers_.at(work).cleared) return;
  host_.cite(Rule::Refresh, work);
  if (const ListPointer& list = timers_.at(work).list; list && list->timers.back() != work)
    host_.cite(Rule::RefreshPlace);
  insert(work, environment_->read_timer_clock(false));
}

// insert
void NodeScheduler::insert(WorkId work, Instant start) {
  Timer& timer = timers_.at(work);
  unlink(timer);
  update_timer(timer, true, timer.has_ref);
  timer.start = start;
  timer.start_number = ++timers_started_;
  ListPointer& list = lists_by_key_[timer.delay];
  if (list == nullptr) {
    list = std::make_shared<TimerList>(TimerList{timer.delay, {}, 0});
    date_list(list, start + timer.delay);
  }
  timer.list = list;
  timer.place = list->timers.insert(list->timers.end(), work);
}

// The list keeps its expiry, even if this was its head.
void NodeScheduler::unlink(Timer& timer) {
  if (const ListPointer list = std::exchange(timer.list, nullptr)) list->timers.erase(timer.place);
}

void NodeScheduler::update_timer(Timer& timer, bool active, bool has_ref) {
  timer_refs_ +=
      static_cast<int>(active && has_ref) - static_cast<int>(timer.active && timer.has_ref);
  timer.active = active;
  timer.has_ref = has_ref;
}

// clearTimeout and unenroll
void NodeScheduler::clear_timer(WorkId work) {
  Timer& timer = timers_.at(work);
  timer.cleared = true;
  if (!timer.active) return;
  if (timer.list != nullptr) host_.cite(Rule::NodeClearWins);
  unlink(timer);
  update_timer(timer, false, timer.has_ref);
  const auto list = lists_by_key_.find(timer.delay);
  if (timer.has_ref && list != lists_by_key_.end() && list->second->timers.empty())
    delete_list(*list->second);
}

void NodeScheduler::date_list(const ListPointer& list, Instant expiry) {
  lists_by_expiry_.erase({list->expiry.pinned, list->id});
  list->expiry = expiry;
  list->id = ++lists_dated_;
  lists_by_expiry_[{expiry.pinned, list->id}] = list;
}

// Does nothing to a list that has been deleted before, which may have a successor by now.
void NodeScheduler::delete_list(const TimerList& list) {
  const Millis key = list.key;
  if (lists_by_expiry_.erase({list.expiry.pinned, list.id}) == 1) lists_by_key_.erase(key);
}

std::vector<NodeScheduler::ListPointer> NodeScheduler::lists_that_may_be_first() const {
  if (lists_by_expiry_.empty()) return {};
  return {lists_by_expiry_.begin()->second};
}

NodeScheduler::ListPointer NodeScheduler::first_due_list(Instant time, bool waited) {
  const std::vector<ListPointer> lists = lists_that_may_be_first();
  std::vector<Instant> expiries(lists.size());
  std::ranges::transform(lists, expiries.begin(), &TimerList::expiry);
  const std::optional<std::size_t> due = environment_->first_due(expiries, time, waited);
  if (due && lists_by_expiry_.size() > 1)
    host_.cite(lists[*due]->key < lists_by_key_.rbegin()->first ? Rule::NodeTimerPair
                                                                : Rule::NodeTimerOrder);
  return due ? lists[*due] : nullptr;
}

// libuv's uv__run_timers
void NodeScheduler::timer_phase(bool waited) {
  if (!lists_by_key_.empty()) timer_pass(waited);
}

// Environment::RunTimers in src/env.cc
void NodeScheduler::timer_pass(bool waited) {
  const Instant time = environment_->read_timer_clock(false);
  ListPointer list = first_due_list(time, waited);
  if (list == nullptr) return;
  has_run_a_pass_ = true;
  const std::uint64_t dated_before = lists_dated_;
  const std::uint64_t immediates_before = immediates_queued_;

  // processTimers. After a throw it starts again, at the same time and with no drain first.
  for (bool drains = false; list != nullptr;) {
    drains = (!drains || drain() == Flow::Completed) && run_list(list, time) == Flow::Completed;
    list = first_due_list(time, false);
    if (list != nullptr && list->id > dated_before) list = nullptr;
  }

  const std::uint64_t started_before_drain = timers_started_;
  drain();
  if (immediates_queued_ > immediates_before && lists_dated_ > dated_before)
    host_.cite(Rule::TimerThenImmediate);
  // Before libuv 1.48, starting a timer here moved the loop's clock on, and a pass could follow.
  if (timers_started_ > started_before_drain && !immediates_.empty() &&
      environment_->choose(Rule::TimerClock, 2) == 1) {
    timer_pass(true);
  }
}

// listOnTimeout
NodeScheduler::Flow NodeScheduler::run_list(const ListPointer& list, Instant time) {
  for (bool is_first = true; !list->timers.empty(); is_first = false) {
    const WorkId work = list->timers.front();
    const Timer& timer = timers_.at(work);
    const Instant deadline = timer.start + timer.delay;
    if (is_first && deadline.pinned > list->expiry.pinned) host_.cite(Rule::StaleExpiry);
    if (!environment_->first_due({&deadline, 1}, time, false)) {
      date_list(list, deadline);
      return Flow::Completed;
    }
    if (!is_first) {
      if (lists_by_key_.size() > 1) host_.cite(Rule::TimerPass);
      const std::uint64_t start_number = timer.start_number;
      if (drain() == Flow::Interrupted) return Flow::Interrupted;
      if (timer.cleared) continue;
      if (timer.start_number != start_number) host_.cite(Rule::RefreshQuirk, work);
    }
    if (run_timer(work) == Flow::Interrupted) return Flow::Interrupted;
  }
  delete_list(*list);
  return Flow::Completed;
}

NodeScheduler::Flow NodeScheduler::run_timer(WorkId work) {
  Timer& timer = timers_.at(work);
  unlink(timer);
  const Instant start = timer.repeats ? environment_->read_timer_clock(false) : Instant{};
  run_callback(work);
  // This much happens even on a throw, and before its handler.
  if (timer.repeats && !timer.cleared) {
    host_.cite(Rule::NodeIntervalRearm, work);
    insert(work, start);
  } else if (timer.list == nullptr) {
    update_timer(timer, false, timer.has_ref);
  }
  return handle_exception();
}

}  // namespace loopcheck::reference
