#include "reference/search/strict_node.hpp"

#include <algorithm>
#include <utility>

namespace loopcheck::reference {

void StrictNodeScheduler::run_callback(WorkId work) {
  remember(work);
  NodeScheduler::run_callback(work);
}

void StrictNodeScheduler::run_oldest_job() {
  remember(kNoWork);
  NodeScheduler::run_oldest_job();
}

// The promises of fs belong to async functions, which take some jobs after the request is done.
// That shows only where a throw has left other jobs waiting. A waiver that puts jobs off already
// lets the reactions wait, and would multiply the choices here.
bool StrictNodeScheduler::settles_from_a_later_job(WorkId request) {
  if (jobs_.empty() || environment_->waivers().puts_off_jobs() ||
      host_.work(request).callback_line != 0 ||
      environment_->choose(Rule::PostponedDrainTiming, 2) == 0)
    return false;
  remember(~std::uint64_t{request});
  enqueue_job([=, this] {
    if (!settles_from_a_later_job(request)) call(request);
  });
  return true;
}

void StrictNodeScheduler::complete_io(std::size_t index) {
  if (!settles_from_a_later_job(io_requests_[index])) return NodeScheduler::complete_io(index);
  io_requests_.erase(io_requests_.begin() + static_cast<std::ptrdiff_t>(index));
  drain();
}

NodeScheduler::Flow StrictNodeScheduler::serve_port(PortId port) {
  if (ports_[port].messages.empty()) remember(~port);
  return NodeScheduler::serve_port(port);
}

std::vector<NodeScheduler::ListPointer> StrictNodeScheduler::lists_that_may_be_first() const {
  std::vector<ListPointer> lists;
  lists.reserve(lists_by_key_.size());
  for (const auto& [key, list] : lists_by_key_) lists.push_back(list);
  std::ranges::sort(lists, {}, &TimerList::id);
  return lists;
}

void StrictNodeScheduler::timer_phase(bool waited) {
  may_skip_timers_ |= has_run_a_pass_;
  report_timer_state(waited);
  if (!lists_by_key_.empty() && may_skip_timers_ && !waited &&
      environment_->leaves_open(Rule::PassMaySkip)) {
    // A phase that may be skipped need not also find nothing due.
    if (environment_->choose(Rule::PassMaySkip, 2) == 1) return;
    waited = true;
  }
  NodeScheduler::timer_phase(waited);
}

void StrictNodeScheduler::report_timer_state(bool waited) {
  const std::uint64_t history = history_;
  std::vector<Instant> instants;
  for (const ListPointer& list : lists_that_may_be_first()) {
    remember(static_cast<std::uint64_t>(list->key));
    instants.push_back(list->expiry);
    for (const WorkId work : list->timers) instants.push_back(timers_.at(work).start);
  }
  remember(immediates_.size() * 4 + (waited ? 2 : 0) + (may_skip_timers_ ? 1 : 0));
  environment_->reached_state(std::exchange(history_, history), instants);
}

// Returns false if the loop is to go on to a timer that is due.
bool StrictNodeScheduler::poll() {
  std::size_t requests = io_requests_.size();
  std::optional<PortId> last_served;
  for (bool found_work = false;; found_work = true) {
    if (requests > 0 || !ready_ports_.empty()) maybe_resume_drain();
    std::vector<PortId> ports(ready_ports_.begin(), ready_ports_.end());
    if (last_served && !ready_ports_.contains(*last_served) && has_message(*last_served))
      ports.push_back(*last_served);
    const std::size_t options = requests + ports.size();
    if (options == 0) return found_work;

    // Leaving work for a later turn makes a difference only if something else can run first.
    const bool phase_waits = !immediates_.empty() || !closing_ports_.empty();
    const bool may_leave = phase_waits || !lists_by_key_.empty() || (found_work && !is_alive()) ||
                           io_requests_.size() > requests || ready_ports_.size() < ports.size();
    const std::size_t choice = environment_->choose(
        requests > 0 ? Rule::IoCompletion : Rule::SourceChoice, options + (may_leave ? 1 : 0));
    if (choice == options) return phase_waits || found_work;
    if (choice < requests) {
      --requests;
      last_served.reset();
      complete_io(choice);
    } else {
      last_served = ports[choice - requests];
      serve_port(*last_served);
    }
  }
}

}  // namespace loopcheck::reference
