#include "reference/node.hpp"

#include <utility>

namespace loopcheck::reference {

// SpinEventLoop in src/api/embed_helpers.cc
void NodeScheduler::run(WorkId script, Entry entry) {
  run_main(script, entry);
  // Node 20 loads an ES module from the poll phase, so its first timer phase comes later.
  run_loop(is_alive() && entry == Entry::Module && environment_->choose(Rule::EntryRace, 2) == 1);
  while (emit_before_exit() && is_alive()) run_loop(false);
  if (!lists_by_key_.empty() || !immediates_.empty()) host_.cite(Rule::Unref);
  emit_exit();
}

// libuv's uv_run
void NodeScheduler::run_loop(bool starts_in_poll) {
  if (!is_alive()) return;
  const std::size_t callbacks = host_.callbacks_run();
  if (!starts_in_poll) timer_phase(false);
  if (host_.callbacks_run() != callbacks) host_.cite(Rule::OpeningTimerPhase);
  do {
    run_turn();
  } while (is_alive());
}

// EmitProcessBeforeExit in src/api/hooks.cc. A port that listens keeps a real process from ending.
bool NodeScheduler::emit_before_exit() {
  const std::optional<WorkId> event =
      referenced_ports_.empty() ? host_.new_before_exit_event() : std::nullopt;
  if (event && call(*event) == Flow::Completed) drain();
  return event.has_value();
}

// EmitProcessExit. Its microtasks still run.
void NodeScheduler::emit_exit() {
  const std::optional<WorkId> event =
      referenced_ports_.empty() ? host_.new_exit_event() : std::nullopt;
  if (!event) return;
  call(*event);
  run_jobs();
}

void NodeScheduler::run_main(WorkId script, Entry entry) {
  host_.run(script);
  if (!ticks_.empty() && !jobs_.empty()) host_.cite(Rule::EntryMode);
  // A module is evaluated inside a microtask, so that queue is emptied first.
  if (entry == Entry::Module) {
    if (const std::optional<WorkId> report = std::exchange(error_report_, std::nullopt)) {
      // Its throw is a rejection, which takes the loader four jobs to report, or three in Node 20.
      report_after_jobs(*report, environment_->choose(Rule::PostponedDrainTiming, 2) == 0 ? 4 : 3);
    }
    run_jobs();
  }
  handle_exception();
  drain();
}

void NodeScheduler::report_after_jobs(WorkId report, int jobs) {
  if (jobs == 0) {
    error_report_ = report;
  } else {
    enqueue_job([=, this] { report_after_jobs(report, jobs - 1); });
  }
}

// A port with a listener keeps a real process alive for ever. Here the run ends once nothing more
// can happen.
bool NodeScheduler::is_alive() const {
  const bool port_waits =
      !referenced_ports_.empty() && (!ready_ports_.empty() || !lists_by_key_.empty());
  return timer_refs_ > 0 || immediate_refs_ > 0 || !io_requests_.empty() ||
         !closing_ports_.empty() || port_waits;
}

// The turn opens with pending callbacks, which are for socket errors: nothing in the language
// defers one.
void NodeScheduler::run_turn() {
  const bool waited = poll_phase();
  check_phase();
  close_phase();
  timer_phase(waited);
}

NodeScheduler::Flow NodeScheduler::call(WorkId work) {
  run_callback(work);
  return handle_exception();
}

// createOnGlobalUncaughtException in lib/internal/process/execution.js
NodeScheduler::Flow NodeScheduler::handle_exception() {
  if (!error_report_) return Flow::Completed;
  if (!ticks_.empty() || !jobs_.empty()) host_.cite(Rule::HandlerBeforeJobs);
  host_.run(*std::exchange(error_report_, std::nullopt));
  queue_immediate(kNoWork);
  if (!ticks_.empty() || !jobs_.empty()) host_.cite(Rule::ThrowPostponesDrain);
  return Flow::Interrupted;
}

// processTicksAndRejections in lib/internal/process/task_queues.js
NodeScheduler::Flow NodeScheduler::drain() {
  do {
    if (run_ticks() == Flow::Interrupted) return Flow::Interrupted;
    run_jobs();
  } while (!ticks_.empty() || process_rejections());
  return Flow::Completed;
}

// Node has callbacks of its own, at times that a program cannot know, and each ends in a drain.
void NodeScheduler::maybe_resume_drain() {
  const bool was_interrupted = !ticks_.empty() || !jobs_.empty() ||
                               !unhandled_rejections_.empty() || !handled_rejections_.empty();
  if (was_interrupted && environment_->choose(Rule::PostponedDrainTiming, 2) == 0) drain();
}

NodeScheduler::Flow NodeScheduler::run_ticks() {
  while (!ticks_.empty()) {
    const WorkId tick = ticks_.front();
    ticks_.pop_front();
    if (call(tick) == Flow::Interrupted) return Flow::Interrupted;
  }
  return Flow::Completed;
}

// V8 reports a microtask's throw itself, and goes on with the next.
void NodeScheduler::run_oldest_job() {
  EcmascriptScheduler::run_oldest_job();
  handle_exception();
}

// processPromiseRejections in lib/internal/process/promises.js
bool NodeScheduler::process_rejections() {
  bool reported = !handled_rejections_.empty();
  for (; !handled_rejections_.empty(); handled_rejections_.pop_front()) {
    host_.report_handled_rejection(handled_rejections_.front());
  }
  std::vector<PromiseId> batch = std::exchange(unhandled_rejections_, {});
  std::erase_if(batch, [this](PromiseId promise) { return promises_[promise].is_handled; });
  for (const PromiseId promise : batch) {
    reported = true;
    host_.cite(Rule::RejectionsInDrain);
    reported_rejections_.insert(promise);
    host_.report_unhandled_rejection(promise);
    handle_exception();
  }
  return reported;
}

void NodeScheduler::track_handler(PromiseId promise) {
  if (reported_rejections_.erase(promise) == 1) handled_rejections_.push_back(promise);
}

void NodeScheduler::queue_task(WorkId work, Source source) {
  if (source == Source::Io) {
    io_requests_.push_back(work);
  } else {
    queue_immediate(work);
  }
}

void NodeScheduler::queue_immediate(WorkId work) {
  immediate_numbers_[work] = immediates_queued_;
  immediates_[immediates_queued_++] = {work};
  ++immediate_refs_;
}

bool NodeScheduler::forget_immediate(std::uint64_t number) {
  const auto entry = immediates_.extract(number);
  if (!entry.empty() && entry.mapped().has_ref) --immediate_refs_;
  return !entry.empty();
}

void NodeScheduler::cancel(WorkId work, Source source) {
  if (source == Source::Timer) {
    clear_timer(work);
  } else if (forget_immediate(immediate_numbers_.at(work))) {
    host_.cite(Rule::NodeClearWins);
  }
}

void NodeScheduler::set_ref(WorkId work, Source source, bool ref) {
  if (!ref) host_.cite(Rule::Unref, work);
  if (source == Source::Timer) {
    Timer& timer = timers_.at(work);
    update_timer(timer, timer.active, ref);
  } else if (const auto entry = immediates_.find(immediate_numbers_.at(work));
             entry != immediates_.end()) {
    immediate_refs_ +=
        static_cast<int>(ref) - static_cast<int>(std::exchange(entry->second.has_ref, ref));
  }
}

// Environment::CheckImmediate in src/env.cc
void NodeScheduler::check_phase() {
  maybe_resume_drain();
  if (immediates_.empty()) return;
  if (timer_refs_ > 0) host_.cite(Rule::Phases);
  while (process_immediates() == Flow::Interrupted) {
  }
  drain();
}

// processImmediate in lib/internal/timers.js
NodeScheduler::Flow NodeScheduler::process_immediates() {
  const auto batch_has_more = [this] {
    return !immediates_.empty() && immediates_.begin()->first < batch_end_;
  };
  if (!batch_has_more()) batch_end_ = immediates_queued_;
  for (bool is_first = true; batch_has_more(); is_first = false) {
    const auto [number, immediate] = *immediates_.begin();
    if (!is_first && drain() == Flow::Interrupted) return Flow::Interrupted;
    if (!forget_immediate(number) || immediate.work == kNoWork) continue;
    if (call(immediate.work) == Flow::Interrupted) return Flow::Interrupted;
  }
  return Flow::Completed;
}

}  // namespace loopcheck::reference
