// The loop, the drain and immediates.
#include <loopcheck/node_loop.hpp>

namespace loopcheck {

NodeLoop::~NodeLoop() {
  handled_.clear();
  detail::Pool& pool = context_->pool;
  while (drop_all_work() || ticks_.drop_all(pool) || exceptions_.drop_all(pool) ||
         module_error_.drop_all(pool) || io_requests_.drop_all(pool)) {
  }
}

void NodeLoop::run_after_script(bool is_module) {
  if (is_module) {
    // A module's own error takes the loader four jobs to report.
    if (!exceptions_.empty()) {
      module_error_.push(exceptions_.pop());
      report_module_error(4);
    }
    run_microtasks();
  }
  survives();
  drain();
  do {
    run_while_alive();
    // A port that listens would keep a real process from ending.
    if (port_refs_ > 0) return;
    if (on_before_exit_ && on_before_exit_() && survives()) drain();
  } while (is_alive());
  if (port_refs_ == 0 && on_exit_ && on_exit_()) run_microtasks();
}

void NodeLoop::run_while_alive() {
  if (!is_alive()) return;
  timer_phase();
  do {
    poll_phase();
    check_phase();
    close_phase();
    timer_phase();
  } while (is_alive());
}

void NodeLoop::report_module_error(int after_jobs) {
  if (after_jobs == 0) return exceptions_.push(module_error_.pop());
  queue_microtask([this, after_jobs] { report_module_error(after_jobs - 1); });
}

bool NodeLoop::is_alive() const {
  if (timer_refs_ + immediate_refs_ > 0 || io_count_ > 0 || !closing_.empty()) return true;
  return port_refs_ > 0 && (ready_ports_ > 0 || !lists_.empty());
}

bool NodeLoop::survives() {
  if (exceptions_.empty()) return true;
  exceptions_.run_first(context_->pool);
  set_immediate([] {});
  return false;
}

bool NodeLoop::call_once(detail::Task& task) {
  task.unlink();
  if (tasks_.call(task)) tasks_.retire(task.index);
  return survives();
}

bool NodeLoop::drain() {
  do {
    while (!ticks_.empty()) {
      ticks_.run_first(context_->pool);
      if (!survives()) return false;
    }
    run_microtasks();
  } while (!ticks_.empty() || report_rejections());
  return true;
}

void NodeLoop::run_microtasks() {
  while (!context_->microtasks.empty()) {
    context_->microtasks.run_first(context_->pool);
    survives();
  }
}

bool NodeLoop::report_rejections() {
  if (handled_.empty() && context_->rejections.empty()) return false;
  while (!handled_.empty()) {
    for (const auto& promise : std::exchange(handled_, {})) {
      if (on_handled_) on_handled_({promise->exception(), promise->tag});
    }
  }
  auto batch = std::exchange(context_->rejections, {});
  std::erase_if(batch, [](const auto& promise) { return promise->handled(); });
  for (const auto& promise : batch) {
    promise->reported = !promise->handled();
    if (on_unhandled_) on_unhandled_({promise->exception(), promise->tag});
    survives();
  }
  return true;
}

NodeLoop::Extra& NodeLoop::add_extra(const detail::Task& task, Extra extra) {
  if (task.index >= extras_.size()) extras_.resize(task.index + 1);
  return extras_[task.index] = extra;
}

void NodeLoop::update(Extra& extra, bool active, bool has_ref) {
  int& refs = extra.delay == 0 ? immediate_refs_ : timer_refs_;
  if (extra.active && extra.has_ref) --refs;
  extra.active = active;
  extra.has_ref = has_ref;
  if (active && has_ref) ++refs;
}

void NodeLoop::set_ref(Handle handle, bool ref) {
  if (tasks_.find(handle) != nullptr)
    update(extras_[handle.index], extras_[handle.index].active, ref);
}

Handle NodeLoop::add_immediate(detail::Task& task) {
  update(add_extra(task, {}), true, true);
  immediates_.push_back(task);
  return tasks_.handle_of(task.index);
}

void NodeLoop::check_phase() {
  drain();
  if (immediates_.empty()) return;
  do {
    if (batch_.empty()) batch_.append(immediates_);
  } while (!run_batch());
  drain();
}

bool NodeLoop::run_batch() {
  for (bool drains = false; !batch_.empty(); drains = true) {
    // The drain may clear the immediate that is next.
    const Handle next = tasks_.handle_of(batch_.front().index);
    if (drains && !drain()) return false;
    detail::Task* task = tasks_.find(next);
    if (task == nullptr) continue;
    update(extras_[task->index], false, false);
    if (!call_once(*task)) return false;
  }
  return true;
}

}  // namespace loopcheck
