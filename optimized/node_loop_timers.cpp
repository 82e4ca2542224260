#include <loopcheck/node_loop.hpp>

namespace loopcheck {

Handle NodeLoop::add_timer(detail::Task& task, double delay, bool repeats) {
  const bool in_range = delay >= 1 && delay <= INT32_MAX;
  add_extra(task, {.delay = in_range ? static_cast<std::int32_t>(delay) : 1, .repeats = repeats});
  enlist(task, now_in_millis());
  return tasks_.handle_of(task);
}

void NodeLoop::refresh(Handle timer) {
  if (detail::Task* task = tasks_.find(timer)) enlist(*task, now_in_millis());
}

void NodeLoop::enlist(detail::Task& task, std::int64_t start) {
  Extra& extra = extras_[task.index];
  update(extra, true, extra.has_ref);
  task.unlink();
  task.deadline = start + extra.delay;
  TimerList*& list = lists_[extra.delay];
  if (list == nullptr) {
    list = engine_->pool.make<TimerList>();
    list->delay = extra.delay;
    list->deadline = task.deadline;
    wheel_.insert(*list);
  }
  list->timers.push_back(task);
}

void NodeLoop::clear(Handle handle) {
  detail::Task* task = tasks_.find(handle);
  if (task == nullptr) return;
  task->unlink();
  Extra& extra = extras_[task->index];
  if (extra.active && extra.has_ref) {
    const auto list = lists_.find(extra.delay);
    if (list != lists_.end() && list->second->timers.empty()) delete_list(*list->second);
  }
  update(extra, false, false);
  tasks_.retire(*task);
}

void NodeLoop::delete_list(TimerList& list) {
  if (&list == current_list_) current_list_ = nullptr;
  wheel_.remove(list);
  lists_.erase(list.delay);
  engine_->pool.destroy(&list);
}

void NodeLoop::timer_phase() {
  const std::int64_t time = now_in_millis();
  wheel_.advance(time, due_lists_);
  if (due_lists_.empty()) return;
  for (bool drains = false; !due_lists_.empty();) {
    current_list_ = &due_lists_.front();
    drains = (!drains || drain()) && run_current_list(time);
  }
  drain();
}

bool NodeLoop::run_current_list(std::int64_t time) {
  for (bool drains = false; current_list_ != nullptr; drains = true) {
    TimerList& list = *current_list_;
    if (list.timers.empty()) {
      delete_list(list);
      break;
    }
    const detail::Task& head = list.timers.front();
    if (head.deadline > time) {
      list.unlink();
      list.deadline = head.deadline;
      wheel_.insert(list);
      break;
    }
    // The drain may clear the head, and then it does not fire; or refresh it, and then it does.
    const Handle next = tasks_.handle_of(head);
    if (drains && !drain()) return false;
    detail::Task* task = tasks_.find(next);
    if (task != nullptr && !fire(*task)) return false;
  }
  return true;
}

bool NodeLoop::fire(detail::Task& task) {
  task.unlink();
  const std::int64_t start = now_in_millis();
  if (tasks_.call(task)) {
    Extra& extra = extras_[task.index];
    if (extra.repeats) {
      enlist(task, start);
    } else if (task.empty()) {
      update(extra, false, extra.has_ref);
    }
  }
  return survives();
}

}  // namespace loopcheck
