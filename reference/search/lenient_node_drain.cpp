// What may happen between two callbacks: ticks, microtasks, and the reports of throws and
// rejections.
#include <algorithm>
#include <utility>

#include "reference/search/lenient_node.hpp"

namespace loopcheck::reference {

void LenientNodeScheduler::after_callback(std::optional<WorkId> error_report) {
  if (!error_report) return;
  error_reports_.push_back(*error_report);
  // Node queues an empty immediate for each exception that is handled.
  throw_added_a_turn_ = true;
  last_start_in_reach_ = UINT64_MAX;
}

void LenientNodeScheduler::drain_in_any_way(bool in_round, bool is_final) {
  // Several reports may share a drain.
  for (bool has_just_reported = false;;) {
    if (const std::optional<WorkId> report = report_an_error()) {
      // Node itself puts the drain off until after the next callback, unless a microtask threw.
      const bool may_put_off = !is_final && error_reports_.empty() &&
                               host_.work(host_.work(*report).parent).source != Source::Microtask;
      if (may_put_off && has_jobs() && choose(Rule::ThrowPostponesDrain, 2) == 1) return;
      if (in_round && !ticks_.empty() && !jobs_.empty()) {
        in_round = choose(Rule::HandlerBeforeJobs, 2) == 0;
        remember(in_round ? 1 : 0);
      }
    } else if (has_jobs()) {
      if (!is_final && may_be_alive() && puts_off_the_drain()) return;
      collect_late_handlers();
      if (report_one(has_just_reported, true)) continue;
      has_just_reported = false;
      in_round = takes_a_microtask(!jobs_.empty() && (in_round || ticks_.empty()));
      in_round ? run_oldest_job() : run_oldest_tick();
    } else {
      collect_reports();
      // The docs give a handler one turn to come.
      const auto is_fresh = [&](const std::deque<DueReport>& reports) {
        return reports.empty() || reports.front().turn + 1 >= turn_;
      };
      if (!report_one(true, !is_final && is_fresh(due_unhandled_) && is_fresh(due_handled_)))
        return;
      has_just_reported = true;
      in_round = false;
    }
  }
}

// Any that waits may go next, or all may wait for one more job.
std::optional<WorkId> LenientNodeScheduler::report_an_error() {
  if (error_reports_.empty()) return std::nullopt;
  const std::size_t choice =
      choose(Rule::HandlerBeforeJobs, error_reports_.size() + (has_jobs() ? 1 : 0));
  if (choice == error_reports_.size()) return std::nullopt;
  const WorkId report = error_reports_[choice];
  error_reports_.erase(error_reports_.begin() + static_cast<std::ptrdiff_t>(choice));
  call(report);
  last_disturbed_ = environment_->least_elapsed();
  return report;
}

void LenientNodeScheduler::run_oldest_tick() {
  const WorkId tick = ticks_.front();
  ticks_.pop_front();
  call(tick);
}

void LenientNodeScheduler::collect_reports() {
  for (const PromiseId promise : std::exchange(unhandled_rejections_, {})) {
    if (!promises_[promise].is_handled) due_unhandled_.push_back({promise, turn_});
  }
  collect_late_handlers();
}

// Unlike a rejection, a late handler has nothing to wait for.
void LenientNodeScheduler::collect_late_handlers() {
  for (; !handled_rejections_.empty(); handled_rejections_.pop_front())
    due_handled_.push_back({handled_rejections_.front(), turn_});
}

bool LenientNodeScheduler::report_one(bool unhandled_too, bool may_put_off) {
  std::vector<std::deque<DueReport>*> queues;
  if (!due_handled_.empty()) queues.push_back(&due_handled_);
  if (unhandled_too && !due_unhandled_.empty()) queues.push_back(&due_unhandled_);
  if (queues.empty()) return false;
  const std::size_t choice = choose(Rule::RejectionsInDrain, queues.size() + (may_put_off ? 1 : 0));
  remember(choice);
  if (choice == queues.size()) return false;
  const PromiseId promise = queues[choice]->front().promise;
  queues[choice]->pop_front();
  if (queues[choice] == &due_handled_) {
    host_.report_handled_rejection(promise);
    return true;
  }
  // A handler that came while the report waited may or may not be in time.
  if (promises_[promise].is_handled && choose(Rule::RejectionsInDrain, 2) == 1) {
    remember(promise);
    return true;
  }
  reported_rejections_.insert(promise);
  host_.report_unhandled_rejection(promise);
  return true;
}

}  // namespace loopcheck::reference
