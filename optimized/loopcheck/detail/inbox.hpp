#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <loopcheck/detail/callback.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace loopcheck::detail {

/// Where other threads leave work for a loop. Every member may be called from any thread.
class Inbox {
 public:
  /// Each may be moved by copying its bytes. Whoever takes one has to destroy it.
  using Messages = std::vector<InlineCallback>;

  /// Returns false, and drops the callback, once the inbox is closed.
  template <class F>
  bool post(F&& callback) {
    using Callback = std::decay_t<F>;
    InlineCallback message{};
    if constexpr (InlineCallback::kTakes<F> && std::is_trivially_copyable_v<Callback>) {
      message.emplace(std::forward<F>(callback));
    } else {
      message.emplace(
          [boxed = std::make_unique<Callback>(std::forward<F>(callback))] { (*boxed)(); });
    }
    return add(message);
  }

  bool has_messages() const { return has_messages_.load(std::memory_order_acquire); }
  /// A message that was posted before the last remote went is seen by a later has_messages.
  bool has_remotes() const { return remotes_.load(std::memory_order_acquire) > 0; }
  /// Trades the waiting messages for an empty list, whose room is used again.
  void take(Messages& empty);
  /// Refuses further posts, and drops those that are waiting.
  void close();
  void set_wakeup(std::function<void()> wakeup);

  void add_remote() { ++remotes_; }
  void remove_remote();
  /// Waits some microseconds without blocking, and returns whether there is a message then.
  bool spin() const;
  /// Blocks until there is a message or the time is up. With `needs_a_remote`, which a wait without
  /// a time does, it also ends once none is left.
  void wait(std::optional<std::chrono::microseconds> longest, bool needs_a_remote);

 private:
  bool add(InlineCallback& message);

  // The loop reads these two at each step, so they have a cache line that a post seldom writes.
  alignas(64) std::atomic<bool> has_messages_ = false;
  std::atomic<std::size_t> remotes_ = 0;

  alignas(64) std::mutex mutex_;
  Messages messages_;
  bool closed_ = false;
  std::condition_variable changed_;
  std::function<void()> wakeup_;
};

}  // namespace loopcheck::detail
