// Which callback may go next. The guide is Node's "The Node.js Event Loop".
#include "reference/search/lenient_node.hpp"

#include <algorithm>
#include <utility>

namespace loopcheck::reference {
namespace {

/// The sum of these stands for a set of ports.
std::uint64_t digest_of(PortId port) {
  const std::uint64_t mixed = (port + std::uint64_t{1}) * 0x9E3779B97F4A7C15;
  return (mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9;
}

}  // namespace

void LenientNodeScheduler::run(WorkId script, Entry entry) {
  host_.run(script);
  drain_in_any_way(entry == Entry::Module);
  for (;;) {
    const std::vector<Step> steps = permitted_steps();
    const Step step = steps[choose(freedom_among(steps), steps.size())];
    if (step.kind != Kind::Exit) {
      take(step);
    } else if (has_jobs() || has_reports() || !unhandled_rejections_.empty() ||
               !handled_rejections_.empty()) {
      drain_in_any_way(false, true);
    } else if (!goes_on_after_before_exit()) {
      break;
    }
  }
  if (has_timers() || !immediates_.empty()) host_.cite(Rule::Unref);
  const std::optional<WorkId> exit =
      referenced_ports_.empty() ? host_.new_exit_event() : std::nullopt;
  if (!exit) return;
  call(*exit);
  // The docs let an exit listener do only synchronous work.
  if (!jobs_.empty() && choose(Rule::HandlerBeforeJobs, 2) == 0) run_jobs();
}

bool LenientNodeScheduler::goes_on_after_before_exit() {
  const std::optional<WorkId> event =
      referenced_ports_.empty() ? host_.new_before_exit_event() : std::nullopt;
  if (!event) return false;
  const bool threw = (call(*event), !error_reports_.empty());
  drain_in_any_way(false, true);
  phase_ = Phase::Start;
  check_phase_is_ahead_ = true;
  last_start_in_reach_ = UINT64_MAX;
  return is_alive() || threw;
}

// HTML orders a signal's timeout only with other signals'. On a shared loop, any timer may follow
// on from another program's, so only equal delays are ordered. A waiver may set a timer apart.
PairRule& LenientNodeScheduler::order_of(WorkId timer) {
  const Waivers& waivers = environment_->waivers();
  const Work& work = host_.work(timer);
  Millis delay = timers_.at(timer).delay;
  const bool is_coerced = static_cast<double>(delay) != work.delay;
  if (waivers.has(Rule::ListFifo) || (is_coerced && waivers.has(Rule::NodeDelayCoercion))) {
    delay = -1 - static_cast<Millis>(timer);
  } else if (!environment_->loop_is_shared() && !waivers.has(Rule::NodeTimerPair)) {
    delay = 0;
  }
  return timer_orders_.try_emplace({work.subject, delay}, true).first->second;
}

bool LenientNodeScheduler::is_alive() const {
  return NodeScheduler::is_alive() || (!referenced_ports_.empty() && has_timers());
}

// A library that puts off its jobs has tasks of its own, which keep the loop turning.
bool LenientNodeScheduler::may_be_alive() const {
  return is_alive() || environment_->waivers().puts_off_jobs();
}

std::vector<LenientNodeScheduler::Step> LenientNodeScheduler::permitted_steps() const {
  std::vector<Step> steps;
  const std::uint64_t next_immediate =
      immediates_.empty() ? UINT64_MAX : immediates_.begin()->first;
  const bool has_batches = !environment_->waivers().has(Rule::ImmediateBatch);
  const bool in_batch = has_batches && next_immediate < batch_end_;
  const bool alive = may_be_alive() || environment_->loop_is_shared();
  const bool is_loose =
      !immediates_.empty() && may_be_of_a_later_turn(immediates_.begin()->second.work);
  const bool may_turn = (!in_batch || is_loose) && !(has_batches && owes_a_timer());

  if (in_batch ||
      (may_turn && !immediates_.empty() && (alive || check_phase_is_ahead_ || throw_added_a_turn_)))
    steps.push_back({Kind::Immediate, 0, 0});
  for (std::uint32_t index = 0; may_turn && index < io_requests_.size(); ++index)
    steps.push_back({Kind::Io, 0, index});
  if (is_loose || (!in_batch && next_immediate >= owed_immediates_end_)) {
    for (const auto& [kind, order] : timer_orders_)
      for (const WorkId work : order.permitted()) {
        if (!alive && order.find(work)->last_start > last_start_in_reach_) continue;
        const Timer& timer = timers_.at(work);
        const Millis deadline = timer.start.pinned + timer.delay;
        steps.push_back(
            {deadline * kMicrosPerMilli <= now() ? Kind::DueTimer : Kind::Timer, deadline, work});
      }
  }
  add_port_steps(steps);
  if (!is_alive()) steps.push_back({Kind::Exit, 0, 0});
  std::ranges::sort(steps);
  return steps;
}

// Nothing says in which phase a port delivers or closes, or whether a closed one still delivers.
void LenientNodeScheduler::add_port_steps(std::vector<Step>& steps) const {
  for (const PortId port : ready_ports_)
    steps.push_back({ports_[port].messages.empty() ? Kind::Close : Kind::Message, 0, port});
  for (const PortId port : closing_ports_) {
    steps.push_back({Kind::Close, 0, port});
    if (ports_[port].started && !ports_[port].messages.empty())
      steps.push_back({Kind::Message, 0, port});
  }
  for (const PortId port : stranded_ports_) {
    if (!ports_[port].started && !ports_[port].messages.empty())
      steps.push_back({Kind::Close, 0, port});
  }
}

// A timer that is ready runs in the timers phase that follows the immediates. Only a busy wait
// proves it ready, and only one that came after the engine last set its wake-up.
bool LenientNodeScheduler::owes_a_timer() const {
  const Millis elapsed = environment_->least_elapsed();
  return !environment_->loop_is_shared() && phase_ == Phase::Check && elapsed > last_disturbed_ &&
         timer_refs_ > 0 && !due_times_.empty() && due_times_.begin()->first <= elapsed;
}

// The habit by which Node would have had fewer choices.
Rule LenientNodeScheduler::freedom_among(const std::vector<Step>& steps) const {
  const auto has = [&](Kind kind) { return std::ranges::count(steps, kind, &Step::kind) > 0; };
  if (has(Kind::Close)) return Rule::ClosePhase;
  if (has(Kind::Message)) return Rule::PortInPoll;
  if (!has(Kind::Timer) && !has(Kind::DueTimer)) return Rule::PollBatch;
  if (!has(Kind::Immediate) && !has(Kind::Io)) return Rule::NodeTimerOrder;
  if (phase_ == Phase::Start) return Rule::OpeningTimerPhase;
  return phase_ == Phase::Timers && has(Kind::Immediate) ? Rule::TimerThenImmediate
                                                         : Rule::TimerPass;
}

// A port that closes with nobody listening is left out of the history, so that the search does not
// follow each moment at which it might have.
std::size_t LenientNodeScheduler::choose(Rule rule, std::size_t count) {
  if (count == 1) return 0;
  const std::uint64_t history = history_;
  std::uint64_t ports = 0;
  for (const PortId port : closing_ports_) ports += digest_of(port);
  for (const std::uint64_t part :
       {index_of(rule), count, ports, closed_ports_digest_, batch_end_, has_jobs() ? 1UL : 0UL,
        due_unhandled_.size(), due_handled_.size(), check_phase_is_ahead_ ? 1UL : 0UL,
        last_start_in_reach_})
    remember(part);
  environment_->reached_choice(std::exchange(history_, history));
  return environment_->choose(rule, count);
}

// This counts the fewest turns that the callbacks so far can have taken.
void LenientNodeScheduler::enter(Phase phase) {
  if (phase < phase_ || (phase == Phase::Check && phase_ == Phase::Check)) ++turn_;
  phase_ = phase;
}

void LenientNodeScheduler::take(Step step) {
  if (step.kind == Kind::Timer || step.kind == Kind::DueTimer) return fire(step.subject);
  last_start_in_reach_ = UINT64_MAX;
  if (step.kind == Kind::Immediate) {
    const auto [number, immediate] = *immediates_.begin();
    if (number >= batch_end_ ||
        (may_be_of_a_later_turn(immediate.work) && choose(Rule::Drain, 2) == 1)) {
      enter(Phase::Check);
      batch_end_ = immediates_queued_;
      check_phase_is_ahead_ = throw_added_a_turn_ = false;
    }
    forget_immediate(number);
    call(immediate.work);
    return drain_in_any_way(false);
  }

  check_phase_is_ahead_ = true;
  if (step.kind == Kind::Io) {
    enter(Phase::Poll);
    const WorkId request = io_requests_[step.subject];
    io_requests_.erase(io_requests_.begin() + step.subject);
    if (!settles_from_a_later_job(request)) call(request);
  } else if (step.kind == Kind::Message) {
    const WorkId message = ports_[step.subject].messages.front();
    ports_[step.subject].messages.pop_front();
    update_port(step.subject);
    call(message);
  } else {
    emit_close(step.subject);
  }
  drain_in_any_way(false);
  // The guide promises this of an I/O cycle alone.
  if (step.kind == Kind::Io) owed_immediates_end_ = immediates_queued_;
}

void LenientNodeScheduler::set_timer(WorkId work, double delay, bool repeats) {
  timers_.emplace(work, Timer{coerce_delay(delay), repeats});
  start(work, timers_started_ + 1);
}

// The docs restart the delay, and say nothing of the timer's place among others.
void LenientNodeScheduler::refresh(WorkId work) {
  if (timers_.at(work).cleared) return;
  host_.cite(Rule::Refresh, work);
  const PairRule::Wait* wait = order_of(work).find(work);
  start(work, wait != nullptr ? wait->first_start : timers_started_ + 1);
}

void LenientNodeScheduler::start(WorkId work, std::uint64_t first_start) {
  Timer& timer = timers_.at(work);
  update_timer(timer, true, timer.has_ref);
  timer.start = {now() / kMicrosPerMilli};
  order_of(work).add(work, {timer.delay, timer.delay, first_start, ++timers_started_});
  last_disturbed_ = environment_->least_elapsed();
  due_times_.erase({std::exchange(surely_due_at_[work], last_disturbed_ + timer.delay), work});
  due_times_.emplace(last_disturbed_ + timer.delay, work);
}

// The next period of an interval may count from its last deadline, or from any time up to the end
// of its callback's drain.
void LenientNodeScheduler::fire(WorkId work) {
  if (is_alive() || last_start_in_reach_ == UINT64_MAX) last_start_in_reach_ = timers_started_;
  check_phase_is_ahead_ = false;
  enter(Phase::Timers);
  Timer& timer = timers_.at(work);
  environment_->wait_until((timer.start.pinned + timer.delay) * kMicrosPerMilli);
  const std::uint64_t last_start = order_of(work).find(work)->last_start;
  if (!timer.repeats) stop(work, false);
  call(work);
  drain_in_any_way(false);
  last_disturbed_ = environment_->least_elapsed();
  if (timer.repeats && !timer.cleared) start(work, last_start);
}

void LenientNodeScheduler::stop(WorkId work, bool list_lingers) {
  Timer& timer = timers_.at(work);
  order_of(work).remove(work, list_lingers);
  due_times_.erase({surely_due_at_[work], work});
  update_timer(timer, false, timer.has_ref);
  last_disturbed_ = environment_->least_elapsed();
}

void LenientNodeScheduler::clear_timer(WorkId work) {
  timers_.at(work).cleared = true;
  stop(work, !timers_.at(work).has_ref);
}

void LenientNodeScheduler::post_to_port(PortId port, WorkId message) {
  remember(message);
  NodeScheduler::post_to_port(port, message);
}

// The guide also has close events that come as ticks.
void LenientNodeScheduler::close_port(PortId port) {
  if (ports_[port].closed) return;
  mark_closed(port);
  if (environment_->choose_once(Rule::ClosePhase, 2) == 0) {
    closing_ports_.push_back(port);
  } else {
    ticks_.push_back(ports_[port].on_close);
  }
}

void LenientNodeScheduler::mark_closed(PortId port) {
  const PortId peer = port ^ 1U;
  ports_[port].closed = ports_[peer].peer_is_gone = true;
  closed_ports_digest_ += digest_of(port);
  stranded_ports_.erase(port);
  if (!ports_[peer].closed) stranded_ports_.insert(peer);
  update_port(port);
  update_port(peer);
}

void LenientNodeScheduler::emit_close(PortId port) {
  if (!ports_[port].closed) mark_closed(port);
  std::erase(closing_ports_, port);
  const std::size_t before = host_.callbacks_run();
  const std::uint64_t history = history_;
  call(ports_[port].on_close);
  if (host_.callbacks_run() == before) history_ = history;
}

}  // namespace loopcheck::reference
