#include <cmath>
#include <loopcheck/browser_loop.hpp>

namespace loopcheck {

std::int32_t BrowserLoop::to_delay(double delay) {
  if (!std::isfinite(delay)) return 0;
  const auto low_bits =
      static_cast<std::int32_t>(static_cast<std::int64_t>(std::fmod(delay, 0x1p32)));
  return std::max(low_bits, 0);
}

BrowserLoop::Port& BrowserLoop::port_at(std::uint32_t port) {
  if (port >= ports_.size()) ports_.resize(port + 1);
  return ports_[port];
}

void BrowserLoop::start_port(std::uint32_t port) {
  port_at(port).started = true;
  for (const HeldMessage& message : std::exchange(ports_[port].held, {})) released_.push(message);
}

bool BrowserLoop::run_oldest_task() {
  if (!released_.empty()) {
    detail::Task& task = *released_.top().second;
    released_.pop();
    run_task(task);
    return true;
  }
  do {
    if (!Loop::run_oldest_task()) return false;
  } while (std::exchange(held_back_, false));
  return true;
}

bool BrowserLoop::run_idle_work() {
  while (!idle_queue_.empty()) {
    detail::Task* task = tasks_.find(idle_queue_.front());
    idle_queue_.pop_front();
    if (task == nullptr) continue;
    idling_ = true;
    withdraw(task->index);
    run_task(*task);
    return true;
  }
  return false;
}

void BrowserLoop::add_posted_task(Handle task, std::size_t priority) {
  posted_[posted_places_[task.index] = {kPriorityCount - priority, tasks_posted_++}] = task.index;
  posted_turns_.push_back(queue_task([this] { run_posted_task(); }));
}

void BrowserLoop::set_priority(Handle task, std::size_t priority) {
  PostedPlace& place = posted_places_[task.index];
  posted_.erase(place);
  place.first = kPriorityCount - priority;
  posted_[place] = task.index;
}

void BrowserLoop::cancel_posted_task(Handle task) {
  posted_.erase(posted_places_[task.index]);
  cancel(task);
  cancel(posted_turns_.back());
  posted_turns_.pop_back();
}

void BrowserLoop::run_posted_task() {
  posted_turns_.pop_front();
  detail::Task& task = tasks_.at(posted_.extract(posted_.begin()).mapped());
  // The turn is the running task, so this one is called directly.
  const detail::AtExit retire([&] { tasks_.retire(task.index); });
  task.callback.call();
}

bool BrowserLoop::add_pending_observer(std::uint32_t observer) {
  if (observer >= observer_is_pending_.size()) observer_is_pending_.resize(observer + 1);
  if (observer_is_pending_[observer]) return false;
  observer_is_pending_[observer] = true;
  pending_observers_.push_back(observer);
  return pending_observers_.size() == 1;
}

std::vector<std::uint32_t> BrowserLoop::take_pending_observers() {
  for (const std::uint32_t observer : pending_observers_) observer_is_pending_[observer] = false;
  return std::exchange(pending_observers_, {});
}

void BrowserLoop::report_rejections() {
  auto promises = std::exchange(context_->rejections, {});
  std::erase_if(promises, [](const auto& promise) { return promise->handled(); });
  if (promises.empty()) return;
  queue_task([this, promises = std::move(promises)] {
    for (const auto& promise : promises) {
      if (promise->handled()) continue;
      if (on_unhandled_) on_unhandled_({promise->exception(), promise->tag});
      promise->reported = !promise->handled();
    }
  });
}

void BrowserLoop::handled_late(detail::PromiseCore& promise) {
  if (on_handled_)
    queue_task([this, rejection = Rejection{promise.exception(), promise.tag}] {
      on_handled_(rejection);
    });
}

}  // namespace loopcheck
