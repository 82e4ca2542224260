#include "reference/core.hpp"

#include <algorithm>
#include <limits>

namespace loopcheck::reference {

// #event-loop-processing-model
void CoreScheduler::run(WorkId script, Entry /*entry*/) {
  host_.run(script);
  perform_microtask_checkpoint();
  while (run_next_step()) {
  }
}

bool CoreScheduler::run_next_step() {
  const std::vector<Age> permitted = permitted_tasks();
  if (permitted.empty()) return false;
  run_task(permitted[environment_->choose(Rule::SourceChoice, permitted.size())]);
  return true;
}

// #perform-a-microtask-checkpoint
void CoreScheduler::perform_microtask_checkpoint() {
  if (in_checkpoint_) return;  // Step 1.
  in_checkpoint_ = true;
  if (!jobs_.empty() && !tasks_.empty()) host_.cite(Rule::MicrotasksBeforeMacrotasks);
  run_jobs();  // Step 3.
  on_checkpoint_end();
  in_checkpoint_ = false;
}

// #queue-a-task
void CoreScheduler::queue_task(WorkId work, Source source) {
  add_task({source, work}, new_age(now()));
}

void CoreScheduler::add_task(Task task, Age age) {
  if (task.work != kNoWork) ages_[task.work] = age;
  if (is_searched_ && task.source == Source::Timer) {
    timer_order_.add(task.work, {task.wait.least, task.wait.most, age.sequence, age.sequence});
  } else if (is_searched_) {
    queues_[queue_of(task, age)].insert(age);
  }
  tasks_.emplace(age, std::move(task));
}

CoreScheduler::Task CoreScheduler::take_task(Age age) {
  Task task = std::move(tasks_.extract(age).mapped());
  ages_.erase(task.work);
  if (is_searched_ && task.source == Source::Timer) {
    timer_order_.remove(task.work);
  } else if (is_searched_) {
    const auto queue = queues_.find(queue_of(task, age));
    queue->second.erase(age);
    if (queue->second.empty()) queues_.erase(queue);
  }
  return task;
}

void CoreScheduler::run_task(Age age) {
  const Task task = take_task(age);
  if (task.source == Source::Timer && age.runnable_at > now()) host_.cite(Rule::TimerNotEarly);
  environment_->wait_until(age.runnable_at);
  if (task.steps) {
    task.steps();
  } else {
    host_.run(task.work);
  }
  perform_microtask_checkpoint();
}

std::vector<CoreScheduler::Age> CoreScheduler::permitted_tasks() const {
  if (tasks_.empty()) return {};
  // The pinned policy takes the oldest.
  if (!is_searched_) return {tasks_.begin()->first};
  std::vector<Age> permitted;
  permitted.reserve(queues_.size());
  for (const auto& [queue, ages] : queues_) permitted.push_back(*ages.begin());
  for (const WorkId timer : timer_order_.permitted()) permitted.push_back(ages_.at(timer));
  std::ranges::sort(permitted);
  return permitted;
}

CoreScheduler::Queue CoreScheduler::queue_of(const Task& task, Age age) const {
  const bool is_waived = environment_->waivers().has(info_of(task.source).on_the_web.order);
  return {task.source, is_waived ? age.sequence : 0};
}

// #timer-initialisation-steps
void CoreScheduler::set_timer(WorkId work, double delay, bool repeats) {
  active_timers_[work] = repeats;
  start_timer(work, delay, false);
}

CoreScheduler::Wait CoreScheduler::wait_of(WorkId /*timer*/, double delay) {
  return {static_cast<Millis>(delay)};
}

Micros CoreScheduler::deadline_after(Millis delay) const {
  return std::max(now(), (now() / kMicrosPerMilli + delay) * kMicrosPerMilli);
}

void CoreScheduler::start_timer(WorkId work, double delay, bool is_repeat) {
  Wait wait = wait_of(work, delay);
  // Departure: engines arm a repeat at a time of their own.
  if ((is_repeat && environment_->leaves_open(Rule::IntervalDepartures)) ||
      environment_->waivers().has(Rule::TimerPair))
    wait = {wait.pinned, std::numeric_limits<Millis>::min(), std::numeric_limits<Millis>::max()};
  add_task({Source::Timer, work, [this, work, delay] { run_timer(work, delay); }, wait},
           new_age(deadline_after(wait.pinned)));
}

void CoreScheduler::run_timer(WorkId work, double delay) {
  host_.run(work);
  perform_microtask_checkpoint();
  // The callback or one of its microtasks may have cleared the timer.
  const auto timer = active_timers_.find(work);
  if (timer == active_timers_.end()) return;
  if (timer->second) {
    host_.cite(Rule::IntervalRearm, work);
    start_timer(work, delay, true);
  } else {
    active_timers_.erase(timer);
  }
}

// #dom-cleartimeout
void CoreScheduler::cancel(WorkId work, Source source) {
  active_timers_.erase(work);
  const auto age = ages_.find(work);
  if (age == ages_.end()) return;
  if (source == Source::Timer) host_.cite(Rule::ClearWins);
  take_task(age->second);
}

}  // namespace loopcheck::reference
