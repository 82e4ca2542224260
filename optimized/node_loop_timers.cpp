#include <loopcheck/node_loop.hpp>

namespace loopcheck {

Handle NodeLoop::add_timer(detail::Task& task, double delay, bool repeats) {
  const bool in_range = delay >= 1 && delay <= INT32_MAX;
  add_extra(task, {.delay = in_range ? static_cast<std::int32_t>(delay) : 1, .repeats = repeats});
  enlist(task, clock_.millis());
  return tasks_.handle_of(task.index);
}

void NodeLoop::refresh(Handle timer) {
  if (detail::Task* task = tasks_.find(timer)) enlist(*task, clock_.millis());
}

void NodeLoop::enlist(detail::Task& task, std::int64_t start) {
  Extra& extra = extras_[task.index];
  update(extra, true, extra.has_ref);
  task.unlink();
  extra.due = start + extra.delay;
  TimerList*& list = lists_[extra.delay];
  if (list == nullptr) {
    list = context_->pool.make<TimerList>();
    list->delay = extra.delay;
    schedule(*list, extra.due);
  }
  list->timers.push_back(task);
}

void NodeLoop::schedule(TimerList& list, std::int64_t expiry) {
  list.stamp = stamps_++ % UINT32_MAX + 1;
  wheel_.insert(expiry, {static_cast<std::uint32_t>(list.delay), list.stamp});
}

NodeLoop::TimerList* NodeLoop::list_of(detail::Ticket ticket) {
  const auto found = lists_.find(static_cast<std::int32_t>(ticket.id));
  return found != lists_.end() && found->second->stamp == ticket.stamp ? found->second : nullptr;
}

void NodeLoop::collect_due_lists() {
  wheel_.advance(
      clock_.millis(),
      [this](detail::Ticket ticket) {
        TimerList* list = list_of(ticket);
        if (list == nullptr) return false;
        list->stamp = 0;
        due_lists_.push_back(*list);
        return true;
      },
      [](detail::Ticket /*soon*/) {});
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
  tasks_.retire(handle.index);
}

void NodeLoop::delete_list(TimerList& list) {
  if (&list == current_list_) current_list_ = nullptr;
  lists_.erase(list.delay);
  if (list.stamp == 0) {
    list.unlink();
  } else {
    wheel_.note_removal([this](detail::Ticket ticket) { return list_of(ticket) != nullptr; });
  }
  context_->pool.destroy(&list);
}

void NodeLoop::timer_phase() {
  const std::int64_t time = clock_.millis();
  collect_due_lists();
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
    if (const std::int64_t due = extras_[head.index].due; due > time) {
      list.unlink();
      schedule(list, due);
      break;
    }
    // The drain may clear the head, and then it does not fire; or refresh it, and then it does.
    const Handle next = tasks_.handle_of(head.index);
    if (drains && !drain()) return false;
    detail::Task* task = tasks_.find(next);
    if (task != nullptr && !fire(*task)) return false;
  }
  return true;
}

bool NodeLoop::fire(detail::Task& task) {
  task.unlink();
  const std::int64_t start = clock_.millis();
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
