#include <loopcheck/detail/inbox.hpp>
#include <loopcheck/detail/pool.hpp>
#include <utility>

namespace loopcheck::detail {

// Notifying under the lock matters: the loop may be destroyed as soon as it sees the message.
bool Inbox::add(InlineCallback& message) {
  // After the lock is gone, since a callback's destructor may post.
  bool is_taken = false;
  const AtExit drop_if_refused([&] {
    if (!is_taken) message.destroy();
  });
  const std::lock_guard lock(mutex_);
  if (closed_) return false;
  messages_.push_back(message);
  is_taken = true;
  if (messages_.size() == 1) {
    has_messages_.store(true, std::memory_order_release);
    changed_.notify_one();
    if (wakeup_) wakeup_();
  }
  return true;
}

void Inbox::take(Messages& empty) {
  const std::lock_guard lock(mutex_);
  has_messages_.store(false, std::memory_order_relaxed);
  messages_.swap(empty);
}

void Inbox::close() {
  Messages dropped;
  std::function<void()> wakeup;
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    messages_.swap(dropped);
    wakeup_.swap(wakeup);
  }
  for (InlineCallback& message : dropped) message.destroy();
}

void Inbox::set_wakeup(std::function<void()> wakeup) {
  const std::lock_guard lock(mutex_);
  wakeup_.swap(wakeup);
}

void Inbox::remove_remote() {
  const std::lock_guard lock(mutex_);
  if (--remotes_ == 0) changed_.notify_one();
}

bool Inbox::spin() const {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(10);
  while (std::chrono::steady_clock::now() < end) {
  }
  return has_messages();
}

void Inbox::wait(std::optional<std::chrono::microseconds> longest, bool needs_a_remote) {
  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return !messages_.empty() || (needs_a_remote && remotes_ == 0); };
  if (longest) {
    changed_.wait_for(lock, *longest, is_over);
  } else {
    changed_.wait(lock, is_over);
  }
}

}  // namespace loopcheck::detail
