#include <loopcheck/loop.hpp>
#include <stdexcept>

namespace loopcheck {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

}  // namespace

Remote::Remote(const std::shared_ptr<detail::Inbox>& inbox) {
  inbox->add_remote();
  inbox_ = {inbox.get(), [inbox](detail::Inbox* /*same*/) { inbox->remove_remote(); }};
}

Loop::Loop(const detail::LoopClock& clock) : LoopBase(clock) { context_->loop = this; }

Loop::~Loop() {
  context_->move_to_this_thread();
  while (next_post_ < posts_.size()) posts_[next_post_++].destroy();
  drop_all_work();
}

auto Loop::enter() {
  if (std::exchange(running_, true))
    throw std::logic_error("run or step was called from one of the loop's callbacks");
  context_->move_to_this_thread();
  return detail::AtExit([this] { running_ = false; });
}

void Loop::run() {
  const auto leave = enter();
  const detail::AtExit forget_stop([this] { stopping_ = false; });
  while (!stopping_) {
    checkpoint();
    if (stopping_ || !is_alive() || (!run_step() && !stopping_ && !wait_for_work())) return;
  }
}

bool Loop::step() {
  const auto leave = enter();
  checkpoint();
  return run_step();
}

[[gnu::always_inline]] inline bool Loop::run_step() {
  const bool rendered = (!frame_callbacks_.empty() || !frame_batch_.empty()) && run_frame_if_due();
  return run_oldest_task() || rendered || run_idle_work();
}

[[gnu::noinline]] void Loop::run_microtasks() {
  if (std::exchange(in_checkpoint_, true)) return;
  const detail::AtExit leave([this] { in_checkpoint_ = false; });
  detail::Context& context = *context_;
  while (true) {
    while (!context.microtasks.empty()) context.microtasks.run_first(context.pool);
    if (context.rejections.empty()) return;
    report_rejections();
  }
}

void Loop::report_rejections() {
  // If one throws, the others stay for the next checkpoint.
  std::size_t done = 0;
  auto& rejections = context_->rejections;
  const detail::AtExit forget([&] {
    const auto end = rejections.begin() + static_cast<std::ptrdiff_t>(done);
    // Freeing a promise can run a destructor that rejects another, so it has to follow the erase.
    const std::vector reported(std::make_move_iterator(rejections.begin()),
                               std::make_move_iterator(end));
    rejections.erase(rejections.begin(), end);
  });
  for (const std::size_t count = rejections.size(); done < count;) {
    const detail::PromiseCore& promise = *rejections[done++];
    if (promise.handled()) continue;
    if (on_unhandled_) {
      on_unhandled_({promise.exception(), promise.tag});
    } else if (promise.exception() != nullptr) {
      std::rethrow_exception(promise.exception());
    }
  }
}

bool Loop::run_frame_if_due() {
  if (frame_batch_.empty()) {
    const microseconds time = now();
    if (time < frame_time_ + kFramePeriod) return false;
    frame_time_ = time;
    frame_batch_.append(frame_callbacks_);
  }
  while (!frame_batch_.empty()) run_task(frame_batch_.front());
  return true;
}

[[gnu::flatten]] bool Loop::run_oldest_task() {
  if (posts_place_.empty() && inbox_.has_messages()) [[unlikely]]
    collect_posts();
  // One deadline at a time, so that a backlog of timers still runs from the cache.
  while (ready_.empty()) {
    if (wheel_.empty() || wheel_.next_deadline() > clock_.millis()) return false;
    collect_timers_until(wheel_.next_deadline());
  }
  ready_.next == &posts_place_ ? run_next_post() : run_task(ready_.front());
  return true;
}

void Loop::run_task(detail::Task& task) {
  task.unlink();
  const Handle handle = tasks_.handle_of(task.index);
  const detail::AtExit finish([&] {
    const std::int64_t delay = std::exchange(repeat_delay_, kNoRepeat);
    // It may have been cancelled, or restarted.
    if (!tasks_.is_current(handle) || !task.empty() || tasks_.state(handle.index).in_wheel())
      return;
    delay == kNoRepeat ? tasks_.retire(handle.index) : start(handle.index, delay);
  });
  tasks_.call(task);
  checkpoint();
}

[[gnu::noinline]] void Loop::collect_timers_until(std::int64_t time) {
  const auto take = [this](detail::Ticket ticket) {
    if (!is_live(ticket)) return false;
    // Its ticket is gone, so the stamp can be used again.
    --tasks_.state(ticket.id).stamp;
    ready_.push_back(tasks_.at(ticket.id));
    return true;
  };
  wheel_.advance(time, take, [this](detail::Ticket ticket) { tasks_.prefetch(ticket.id); });
}

[[gnu::noinline]] void Loop::collect_posts() {
  posts_.clear();
  next_post_ = 0;
  inbox_.take(posts_);
  collect_due_timers();
  ready_.push_back(posts_place_);
}

void Loop::run_next_post() {
  detail::InlineCallback& post = posts_[next_post_++];
  if (next_post_ == posts_.size()) posts_place_.unlink();
  {
    const detail::AtExit destroy([&] { post.destroy(); });
    post.call();
  }
  checkpoint();
}

bool Loop::is_alive() const {
  return tasks_.keep_loop_alive() || has_microtasks() || inbox_.has_remotes() || has_posts();
}

std::optional<microseconds> Loop::next_deadline() {
  if (!ready_.empty() || !frame_batch_.empty() || has_microtasks() || inbox_.has_messages() ||
      has_work_of_its_own()) {
    return now();
  }
  std::optional<microseconds> deadline;
  if (!wheel_.empty()) deadline = milliseconds(wheel_.next_deadline());
  if (!frame_callbacks_.empty())
    deadline = std::min(deadline.value_or(microseconds::max()), frame_time_ + kFramePeriod);
  return deadline;
}

bool Loop::wait_for_work() {
  // A thread that posts in a stream will have more in a moment, and waking up costs it far more.
  if (posts_.size() > 1) {
    posts_.clear();
    next_post_ = 0;
    if (clock_.is_the_systems() && inbox_.spin()) return true;
  }
  const std::optional<microseconds> deadline = next_deadline();
  const bool waits_for_remotes = !deadline || !tasks_.keep_loop_alive();
  if (deadline && clock_.is_the_systems()) {
    // The cap keeps the wait within what the system's clock can express.
    inbox_.wait(std::min<microseconds>(*deadline - now(), std::chrono::hours(1)),
                waits_for_remotes);
    return true;
  }
  if (waits_for_remotes) {
    inbox_.wait(std::nullopt, true);
    return inbox_.has_messages();
  }
  // A frame that would fall after the end of time never comes.
  if (*deadline > milliseconds(detail::LoopClock::kLastMillisecond)) return false;
  clock_.wait_until(*deadline);
  return true;
}

}  // namespace loopcheck
