#include <loopcheck/loop.hpp>
#include <stdexcept>

namespace loopcheck {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

auto enter(bool& running) {
  if (std::exchange(running, true))
    throw std::logic_error("run or step was called from one of the loop's callbacks");
  return detail::AtExit([&running] { running = false; });
}

}  // namespace

Remote::Remote(const std::shared_ptr<detail::Inbox>& inbox) {
  inbox->add_remote();
  inbox_ = {inbox.get(), [inbox](detail::Inbox* /*same*/) { inbox->remove_remote(); }};
}

Loop::Loop(Clock clock) : LoopBase(clock), inbox_(std::make_shared<detail::Inbox>()) {}

Loop::~Loop() {
  inbox_->close();
  drop_all_work();
}

void Loop::run() {
  const auto leave = enter(running_);
  stopping_ = false;
  while (!stopping_ && (run_step() || (!stopping_ && wait_for_work()))) {
  }
}

bool Loop::step() {
  const auto leave = enter(running_);
  return run_step();
}

bool Loop::run_step() {
  checkpoint();
  end_burst();
  const bool rendered = run_frame_if_due();
  return run_oldest_task() || rendered || run_idle_work();
}

void Loop::run_microtasks() {
  if (std::exchange(in_checkpoint_, true)) return;
  const detail::AtExit leave([this] { in_checkpoint_ = false; });
  detail::Engine& engine = *engine_;
  while (true) {
    while (!engine.microtasks.empty()) engine.microtasks.run_first(engine.pool);
    if (engine.rejections.empty()) return;
    report_rejections();
  }
}

void Loop::report_rejections() {
  // If one throws, the others stay for the next checkpoint.
  std::size_t done = 0;
  auto& rejections = engine_->rejections;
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
    if (frame_callbacks_.empty() || now() < frame_time_ + kFramePeriod) return false;
    frame_time_ = now();
    frame_batch_.append(frame_callbacks_);
  }
  while (!frame_batch_.empty()) run_task(frame_batch_.front());
  return true;
}

bool Loop::run_oldest_task() {
  if (batch_.empty()) collect_tasks();
  if (batch_.empty()) return false;
  run_task(batch_.front());
  return true;
}

void Loop::run_task(detail::Task& task) {
  task.prefetch_ahead();
  wheel_.remove(task);
  task.deadline = 0;
  const std::uint32_t generation = task.generation;
  const detail::AtExit finish([&] {
    const std::optional<std::int64_t> delay = std::exchange(repeat_delay_, std::nullopt);
    if (task.generation == generation) {
      if (delay) {
        start(task, *delay);
      } else {
        tasks_.retire(task);
      }
    }
    finish_cancellations();
  });
  tasks_.call(task);
  checkpoint();
}

void Loop::date_timers() {
  // The first timers of a burst get a reading each, and later ones share one among at most 64.
  next_dating_ = burst_ + 1 + std::min<std::uint64_t>(burst_ / 16, 63);
  // The real clock is somewhere inside its millisecond, so it is rounded up.
  const std::int64_t time = now_in_millis() + (clock_ == Clock::Real ? 1 : 0);
  for (detail::Link* link = undated_.next; link != &undated_;) {
    auto& task = static_cast<detail::Task&>(*std::exchange(link, link->next));
    task.deadline = std::min(time - task.deadline, kLastMillisecond);
    if (task.deadline > wheel_.cursor()) {
      wheel_.insert(task);
    } else {
      incoming_.push_back(task);
    }
  }
  undated_.reset();
}

void Loop::end_burst() {
  finish_cancellations();
  if (!undated_.empty()) date_timers();
  burst_ = next_dating_ = 0;
}

void Loop::collect_tasks() {
  if (!wheel_.empty()) wheel_.advance(now_in_millis(), incoming_);
  if (inbox_->has_messages()) {
    for (auto& message : inbox_->take())
      queue_task([message = std::move(message)] { message->run(); });
  }
  batch_.append(incoming_);
}

void Loop::advance(microseconds duration) {
  end_burst();
  advance_virtual_clock(duration);
  wheel_.advance(now_in_millis(), incoming_);
}

std::optional<microseconds> Loop::next_deadline() {
  end_burst();
  if (!batch_.empty() || !incoming_.empty() || !frame_batch_.empty() ||
      !engine_->microtasks.empty() || !engine_->rejections.empty() || inbox_->has_messages() ||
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
  const std::optional<microseconds> deadline = next_deadline();
  if (!deadline) return inbox_->wait(std::nullopt);
  if (clock_ == Clock::Virtual) {
    // A frame that would fall after the end of time never comes.
    if (*deadline > milliseconds(kLastMillisecond)) return false;
    advance(*deadline - now());
    return true;
  }
  // The cap keeps the wait within what the system's clock can express.
  return inbox_->wait(std::min<microseconds>(*deadline - now(), std::chrono::hours(1)));
}

}  // namespace loopcheck
