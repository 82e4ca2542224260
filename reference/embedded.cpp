#include "reference/embedded.hpp"

#include <algorithm>
#include <utility>

namespace loopcheck::reference {

void EmbeddedScheduler::run(WorkId script, Entry /*entry*/) {
  host_.run(script);
  run_loop();
}

void EmbeddedScheduler::run_loop() {
  checkpoint();
  while (is_alive()) {
    if (!step()) wait();
  }
}

bool EmbeddedScheduler::is_alive() const {
  return std::ranges::any_of(live_, [](const auto& entry) { return entry.second.keeps_alive; });
}

bool EmbeddedScheduler::step() {
  checkpoint();
  has_thrown_ = false;
  if (frame_batch_.empty() && !frame_requests_.empty() && now() >= frame_time_ + kFramePeriod) {
    frame_time_ = now();
    frame_batch_.swap(frame_requests_);
  }
  const bool has_frame = !frame_batch_.empty();
  while (!frame_batch_.empty() && !has_thrown_) run_task(frame_batch_.front());
  if (has_thrown_) return true;

  if (!inbox_.empty() && !is_live(last_post_taken_)) {
    last_post_taken_ = inbox_.back();
    for (const WorkId post : std::exchange(inbox_, {})) start(post, 0);
  }
  if (waiting_.empty() || waiting_.begin()->first.first > now()) return has_frame;
  run_task(waiting_.begin()->second);
  return true;
}

void EmbeddedScheduler::wait() {
  Micros until = INT64_MAX;
  if (!waiting_.empty()) until = waiting_.begin()->first.first;
  if (!frame_requests_.empty()) until = std::min(until, frame_time_ + kFramePeriod);
  const Micros period = wake_period_.value_or(1);
  host_.cite(Rule::TimerNotEarly);
  environment_->wait_until((until + period - 1) / period * period);
}

void EmbeddedScheduler::run_task(WorkId work) {
  running_ = work;
  if (const std::optional<Place> place = std::exchange(live_.at(work).place, std::nullopt)) {
    waiting_.erase(*place);
    host_.run(work);
  } else {
    frame_batch_.pop_front();
    host_.run_frame_callback(work, frame_time_);
  }
  checkpoint();
  finish_running_task();
}

void EmbeddedScheduler::finish_running_task() {
  const auto task = live_.find(std::exchange(running_, std::nullopt).value_or(kNoWork));
  // It may have been cancelled or restarted.
  if (task == live_.end() || task->second.place) return;
  if (const std::optional<Millis> period = task->second.period) {
    host_.cite(Rule::IntervalRearm, task->first);
    start(task->first, *period);
  } else {
    live_.erase(task);
  }
}

void EmbeddedScheduler::after_callback(std::optional<WorkId> error_report) {
  if (!error_report) return;
  has_thrown_ = true;
  finish_running_task();
  host_.run(*error_report);
}

void EmbeddedScheduler::checkpoint() {
  if (!jobs_.empty() && !waiting_.empty()) host_.cite(Rule::MicrotasksBeforeMacrotasks);
  run_jobs();
  for (const PromiseId promise : std::exchange(rejections_, {})) {
    if (!promises_[promise].is_handled) host_.report_unhandled_rejection(promise);
  }
}

void EmbeddedScheduler::start(WorkId work, Millis delay) {
  // The millisecond that a real clock is in does not count towards a delay.
  const Millis first_millisecond = now() / kMicrosPerMilli + (wake_period_ ? 1 : 0);
  const Place place{delay > 0 ? (first_millisecond + delay) * kMicrosPerMilli : now(), starts_++};
  if (const std::optional<Place> old = std::exchange(live_.at(work).place, place))
    waiting_.erase(*old);
  waiting_[place] = work;
  host_.note_deadline(work, place.first);
}

void EmbeddedScheduler::set_timer(WorkId work, double delay, bool repeats) {
  const auto millis = static_cast<Millis>(delay);
  live_[work] = {repeats ? std::optional(millis) : std::nullopt};
  start(work, millis);
}

void EmbeddedScheduler::queue_task(WorkId work, Source source) {
  live_[work] = {};
  source == Source::Input ? inbox_.push_back(work) : start(work, 0);
}

void EmbeddedScheduler::request_frame(WorkId work) {
  live_[work] = {};
  frame_requests_.push_back(work);
}

void EmbeddedScheduler::cancel(WorkId work, Source /*source*/) {
  host_.cite(Rule::ClearWins);
  if (const std::optional<Place> place = live_.extract(work).mapped().place) {
    waiting_.erase(*place);
  } else {
    std::erase(frame_requests_, work);
    std::erase(frame_batch_, work);
  }
}

void EmbeddedScheduler::restart(WorkId work, Millis delay) { start(work, delay); }

void EmbeddedScheduler::set_keeps_alive(WorkId work, bool keeps_alive) {
  live_.at(work).keeps_alive = keeps_alive;
}

}  // namespace loopcheck::reference
