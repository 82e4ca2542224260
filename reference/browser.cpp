#include "reference/browser.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace loopcheck::reference {

void BrowserScheduler::run(WorkId script, Entry entry) {
  running_script_ = true;
  CoreScheduler::run(script, entry);
}

// #event-loop-processing-model
bool BrowserScheduler::run_next_step() {
  const std::optional<Step> pinned = pinned_step();
  if (!pinned) return false;

  std::vector<std::pair<Step, Age>> permitted;
  for (const Age age : permitted_tasks()) permitted.emplace_back(Step::Task, age);
  if (!frame_callbacks_.empty()) permitted.emplace_back(Step::Frame, Age{});
  if (!idle_callbacks_.empty()) permitted.emplace_back(Step::Idle, Age{});
  const auto likeliest = std::ranges::find(permitted, *pinned, &std::pair<Step, Age>::first);
  std::rotate(permitted.begin(), likeliest, likeliest + 1);

  Rule freedom = Rule::SourceChoice;
  if (std::ranges::all_of(permitted, [&](const auto& option) {
        return option.first == Step::Task && tasks_.at(option.second).source == Source::Timer;
      })) {
    freedom = Rule::TimerOtherPairs;
  }
  if (!idle_callbacks_.empty()) freedom = Rule::IdleTiming;
  if (!frame_callbacks_.empty()) freedom = Rule::FrameTiming;

  const auto [step, age] = permitted[environment_->choose(freedom, permitted.size())];
  just_rendered_ = step == Step::Frame;
  switch (step) {
    case Step::Task: run_task(age); break;
    case Step::Frame: update_the_rendering(); break;
    case Step::Idle:
      run_idle_callback(*std::next(idle_callbacks_.begin(),
                                   environment_->choose(Rule::IdleFifo, idle_callbacks_.size())),
                        false);
      break;
  }
  return true;
}

// One task, a frame if one is due, and so on. Idle callbacks run when nothing else can.
std::optional<BrowserScheduler::Step> BrowserScheduler::pinned_step() const {
  constexpr Micros kNever = std::numeric_limits<Micros>::max();
  const Micros task_at = tasks_.empty() ? kNever : tasks_.begin()->first.runnable_at;
  const Micros frame_at = frame_callbacks_.empty() ? kNever : next_frame_;
  if (task_at <= now() && (just_rendered_ || frame_at > now())) return Step::Task;
  if (frame_at <= now()) return Step::Frame;
  if (!idle_callbacks_.empty()) return Step::Idle;
  if (task_at == kNever && frame_at == kNever) return std::nullopt;
  return frame_at <= task_at ? Step::Frame : Step::Task;
}

void BrowserScheduler::run_task(Age age) {
  if (const Task& task = tasks_.at(age); task.source == Source::Port) {
    if (last_port_.value_or(task.port) != task.port) host_.cite(Rule::CrossPort);
    last_port_ = task.port;
  }
  CoreScheduler::run_task(age);
}

CoreScheduler::Queue BrowserScheduler::queue_of(const Task& task, Age age) const {
  // These tasks are queued when a response arrives or a timeout passes, which can be any time.
  if (task.source == Source::Network || task.source == Source::Idle)
    return {task.source, age.sequence};
  // Each API orders its own waits, and only those of one delay are sure to keep their order.
  if (task.source == Source::Wait)
    return {task.source,
            2 * static_cast<std::uint64_t>(task.wait.pinned) + host_.work(task.work).subject};
  // Departure: browsers keep a queue per port.
  if (task.source == Source::Port && environment_->leaves_open(Rule::CrossPort))
    return {task.source, task.port};
  return CoreScheduler::queue_of(task, age);
}

// #clean-up-after-running-script, then #report-the-exception.
void BrowserScheduler::after_callback(std::optional<WorkId> error_report) {
  const bool ends_script = std::exchange(running_script_, false);
  if (!error_report) {
    if (!in_checkpoint_ && !jobs_.empty() && !ends_script) host_.cite(Rule::ListenerCheckpoint);
    return perform_microtask_checkpoint();
  }
  if (!in_checkpoint_ && !jobs_.empty() && !ends_script) host_.cite(Rule::ErrorVsMicrotasks);
  // #run-a-classic-script reports before it cleans up. Departure: browsers do so for callbacks too.
  if (ends_script || (!in_checkpoint_ && environment_->choose(Rule::ErrorVsMicrotasks, 2) == 1)) {
    const bool was_holding = std::exchange(holding_checkpoints_, true);
    host_.run(*error_report);
    holding_checkpoints_ = was_holding;
    perform_microtask_checkpoint();
  } else {
    perform_microtask_checkpoint();
    host_.run(*error_report);
  }
}

void BrowserScheduler::perform_microtask_checkpoint() {
  if (!holding_checkpoints_) CoreScheduler::perform_microtask_checkpoint();
}

// Web IDL's ConvertToInt for a `long`, then step 4 of #timer-initialisation-steps.
Millis BrowserScheduler::coerce_delay(double delay) const {
  if (!std::isfinite(delay)) return 0;
  double wrapped = std::trunc(delay) - 0x1p32 * std::floor(std::trunc(delay) / 0x1p32);
  if (wrapped >= 0x1p31) wrapped -= 0x1p32;
  return static_cast<Millis>(std::max(wrapped, 0.0));
}

// Step 3: a microtask is not a timer's task, even when it runs in that task's checkpoint.
int BrowserScheduler::nesting_level() const { return in_checkpoint_ ? 0 : nesting_.level; }

// #timer-initialisation-steps
CoreScheduler::Wait BrowserScheduler::wait_of(WorkId timer, double delay) {
  constexpr Millis kClamp = 4;
  const Millis given = coerce_delay(delay);
  if (static_cast<double>(given) != delay) host_.cite(Rule::DelayCoercion, timer);
  Wait wait{given};
  if (nesting_level() > 5 && given < kClamp) {  // Step 5.
    host_.cite(Rule::NestingClamp, timer);
    wait = {kClamp};
  }
  nesting_of_timers_[timer] = {nesting_level() + 1, nesting_.inherited_level + 1};

  // Departure: browsers may clamp from the fifth timer on.
  if (nesting_.inherited_level >= 4 && given < kClamp &&
      (environment_->leaves_open(Rule::ClampDepartures) ||
       environment_->waivers().has(Rule::NestingClamp))) {
    wait = {wait.pinned, given, kClamp};
  }
  return wait;
}

void BrowserScheduler::run_timer(WorkId work, double delay) {
  nesting_ = nesting_of_timers_.extract(work).mapped();
  CoreScheduler::run_timer(work, delay);
  nesting_ = {};
}

void BrowserScheduler::cancel(WorkId work, Source source) {
  frame_callbacks_.erase(work);
  idle_callbacks_.erase(work);
  if (posted_tasks_.erase(work) == 1) {
    take_task(posted_turns_.back());
    posted_turns_.pop_back();
  }
  CoreScheduler::cancel(work, source);
}

// #message-port-post-message-steps
void BrowserScheduler::post_to_port(PortId port, WorkId message) {
  Task task{.source = Source::Port, .work = message, .port = port};
  if (started_ports_.contains(port)) {
    add_task(std::move(task), new_age(now()));
  } else {
    held_messages_[port].emplace(new_age(now()), std::move(task));
  }
}

// #dom-messageport-start. The messages keep their age in the #unshipped-port-message-queue.
void BrowserScheduler::start_port(PortId port) {
  started_ports_.insert(port);
  for (auto& [age, task] : std::exchange(held_messages_[port], {})) add_task(std::move(task), age);
}

// #dom-messageport-close removes nothing from the queue. Departure: browsers drop the messages
// that are still on their way, which in Chromium is all of them.
void BrowserScheduler::close_port(PortId port) {
  if (!environment_->leaves_open(Rule::PortClose)) return;
  const bool is_started = started_ports_.contains(port);
  std::vector<Age> messages;
  for (const auto& [age, task] : is_started ? tasks_ : held_messages_[port]) {
    if (task.source == Source::Port && task.port == port) messages.push_back(age);
  }
  for (const Age age :
       std::span(messages).last(environment_->choose(Rule::PortClose, messages.size() + 1))) {
    held_messages_[port].erase(age);
    if (is_started) take_task(age);
  }
}

void BrowserScheduler::expect_input(WorkId work, Millis at) {
  add_task({Source::Input, work}, new_age(at * kMicrosPerMilli));
}

// #run-steps-after-a-timeout
void BrowserScheduler::run_after(WorkId work, Millis delay) {
  add_task({.source = Source::Wait, .work = work, .wait = {delay}}, new_age(deadline_after(delay)));
}

// https://wicg.github.io/scheduling-apis/#queue-a-scheduler-task
void BrowserScheduler::post_task(WorkId work, Priority priority) {
  if (!posted_tasks_.insert_or_assign(work, priority).second) return;
  add_task({.source = Source::Posted, .steps = [this] { run_posted_task(); }},
           posted_turns_.emplace_back(new_age(now())));
}

// https://wicg.github.io/scheduling-apis/#select-the-next-scheduler-task-queue-from-all-schedulers
WorkId BrowserScheduler::next_posted_task() const {
  return std::ranges::max_element(posted_tasks_, {}, [](const auto& task) { return task.second; })
      ->first;
}

void BrowserScheduler::run_posted_task() {
  posted_turns_.pop_front();
  host_.run(posted_tasks_.extract(next_posted_task()).key());
}

void BrowserScheduler::request_frame(WorkId work) { frame_callbacks_.insert(work); }

// #run-the-animation-frame-callbacks
void BrowserScheduler::update_the_rendering() {
  environment_->wait_until(next_frame_);
  const Micros frame_time = now();
  next_frame_ = frame_time + kFramePeriod;
  const std::set<WorkId> batch = frame_callbacks_;
  for (const WorkId work : batch) run_frame_callback(work, frame_time);
}

void BrowserScheduler::run_frame_callback(WorkId work, Micros frame_time) {
  const bool still_wanted = frame_callbacks_.erase(work) == 1;
  if (still_wanted) host_.run_frame_callback(work, frame_time);
}

// https://w3c.github.io/requestidlecallback/#the-requestidlecallback-method
void BrowserScheduler::request_idle(WorkId work, Millis timeout) {
  idle_callbacks_.insert(work);
  if (timeout == 0) return;
  add_task({Source::Idle, work, [this, work] { run_idle_callback(work, true); }},
           new_age(deadline_after(timeout)));
}

void BrowserScheduler::run_idle_callback(WorkId work, bool timed_out) {
  if (timed_out) host_.cite(Rule::IdleTiming, work);
  BrowserScheduler::cancel(work, Source::Idle);
  host_.run_idle_callback(work, timed_out);
}

// https://dom.spec.whatwg.org/#queue-a-mutation-observer-compound-microtask
void BrowserScheduler::observer_got_record(ObserverId observer) {
  if (is_pending_.insert(observer).second) pending_observers_.push_back(observer);
  if (std::exchange(mutation_microtask_queued_, true)) return host_.cite(Rule::MutationCoalesce);
  enqueue_job([this, job = host_.new_mutation_job()] { notify_mutation_observers(job); });
}

// https://dom.spec.whatwg.org/#notify-mutation-observers
void BrowserScheduler::notify_mutation_observers(WorkId job) {
  mutation_microtask_queued_ = false;
  is_pending_.clear();
  std::vector<ObserverId> observers = std::exchange(pending_observers_, {});
  if (!std::ranges::is_sorted(observers)) {
    host_.cite(Rule::MutationObserverOrder, job);
    // Departure: browsers go by the order of creation.
    if (environment_->choose_once(Rule::MutationObserverOrder, 2) == 1)
      std::ranges::sort(observers);
  }
  host_.run_mutation_job(job, observers);
}

// #the-hostpromiserejectiontracker-implementation
void BrowserScheduler::track_rejection(PromiseId promise) {
  about_to_be_notified_.push_back(promise);
}

// A promise that is yet to be notified stays in that list, and is skipped there as handled.
void BrowserScheduler::track_handler(PromiseId promise) {
  if (outstanding_rejections_.erase(promise) == 0) return;
  add_task({.source = Source::Rejection,
            .steps = [this, promise] { host_.report_handled_rejection(promise); }},
           new_age(now()));
}

// #notify-about-rejected-promises
void BrowserScheduler::on_checkpoint_end() {
  std::vector<PromiseId> promises = std::exchange(about_to_be_notified_, {});
  std::erase_if(promises, [this](PromiseId promise) { return promises_[promise].is_handled; });
  if (promises.empty()) return;
  add_task(
      {.source = Source::Rejection, .steps = [this, promises] { report_rejections(promises); }},
      new_age(now()));
}

void BrowserScheduler::report_rejections(const std::vector<PromiseId>& promises) {
  for (const PromiseId promise : promises) {
    if (promises_[promise].is_handled) continue;
    host_.report_unhandled_rejection(promise);
    if (!promises_[promise].is_handled) outstanding_rejections_.insert(promise);
  }
}

}  // namespace loopcheck::reference
