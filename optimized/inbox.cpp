#include <loopcheck/detail/inbox.hpp>
#include <utility>

namespace loopcheck::detail {

// Notifying under the lock matters: the loop may be destroyed as soon as it sees the message.
bool Inbox::add(std::unique_ptr<Message> message) {
  const std::lock_guard lock(mutex_);
  if (closed_) return false;
  messages_.push_back(std::move(message));
  if (messages_.size() == 1) {
    has_messages_.store(true, std::memory_order_release);
    changed_.notify_one();
    if (wakeup_) wakeup_();
  }
  return true;
}

Inbox::Messages Inbox::take() {
  const std::lock_guard lock(mutex_);
  has_messages_.store(false, std::memory_order_relaxed);
  return std::exchange(messages_, {});
}

Inbox::Messages Inbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  return std::exchange(messages_, {});
}

void Inbox::set_wakeup(std::function<void()> wakeup) {
  const std::lock_guard lock(mutex_);
  wakeup_ = std::move(wakeup);
}

void Inbox::add_remote() {
  const std::lock_guard lock(mutex_);
  ++remotes_;
}

void Inbox::remove_remote() {
  const std::lock_guard lock(mutex_);
  if (--remotes_ == 0) changed_.notify_one();
}

bool Inbox::wait(std::optional<std::chrono::microseconds> longest) {
  std::unique_lock lock(mutex_);
  if (longest) {
    changed_.wait_for(lock, *longest, [this] { return !messages_.empty(); });
    return true;
  }
  changed_.wait(lock, [this] { return !messages_.empty() || remotes_ == 0; });
  return !messages_.empty();
}

}  // namespace loopcheck::detail
