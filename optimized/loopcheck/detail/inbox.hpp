#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <vector>

namespace loopcheck::detail {

/// Where other threads leave work for a loop. Every member may be called from any thread.
class Inbox {
 public:
  struct Message {
    virtual ~Message() = default;
    virtual void run() = 0;
  };
  using Messages = std::vector<std::unique_ptr<Message>>;

  /// Returns false, and drops the callback, once the inbox is closed.
  template <class F>
  bool post(F&& callback) {
    struct Holder final : Message {
      explicit Holder(F&& held) : callback(std::forward<F>(held)) {}
      void run() override { callback(); }
      std::decay_t<F> callback;
    };
    return add(std::make_unique<Holder>(std::forward<F>(callback)));
  }

  bool has_messages() const { return has_messages_.load(std::memory_order_acquire); }
  Messages take();
  /// Refuses further posts, and returns those that are waiting.
  Messages close();
  void set_wakeup(std::function<void()> wakeup);

  void add_remote();
  void remove_remote();
  /// Blocks until there is a message or the time is up. Without a time, it returns false if no
  /// message can come any more.
  bool wait(std::optional<std::chrono::microseconds> longest);

 private:
  bool add(std::unique_ptr<Message> message);

  std::mutex mutex_;
  std::condition_variable changed_;
  Messages messages_;
  std::atomic<bool> has_messages_ = false;
  std::function<void()> wakeup_;
  std::size_t remotes_ = 0;
  bool closed_ = false;
};

}  // namespace loopcheck::detail
