#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

// Turns an adapter's class into a value that compiled code can use. Part of
// <loopcheck/adapter.hpp>.
namespace loopcheck::kit {

struct Capabilities {
  bool tasks = false;
  bool timers = false;
  bool cancelling = false;
  bool intervals = false;
  bool restart = false;
  bool microtasks = false;
  bool ticks = false;
  bool frames = false;
  bool promises = false;
  bool rejections = false;
  bool late_handlers = false;
  bool virtual_time = false;
};

/// An adapter behind virtual functions. Its timers, frames and promises go by numbers of our
/// choosing. A function that it has no member for does nothing.
class AnyLoop {
 public:
  using Id = std::uint32_t;

  virtual ~AnyLoop() = default;
  virtual void run() = 0;
  virtual void post(Callback&& callback) = 0;
  virtual void set_timer(Id timer, std::chrono::milliseconds delay, Callback&& callback) = 0;
  virtual void set_interval(Id timer, std::chrono::milliseconds period, Callback&& callback) = 0;
  virtual void cancel_timer(Id timer) = 0;
  virtual void restart_timer(Id timer, std::chrono::milliseconds delay) = 0;
  virtual void queue_microtask(Callback&& callback) = 0;
  virtual void next_tick(Callback&& callback) = 0;
  virtual void request_frame(Id frame, FrameCallback&& callback) = 0;
  virtual void cancel_frame(Id frame) = 0;
  virtual void make_promise(Id promise) = 0;
  virtual void settle(Id promise, bool rejected) = 0;
  virtual void adopt(Id promise, Id source) = 0;
  virtual void then(Id promise, Reaction&& reaction) = 0;
  virtual void watch(Id promise, Callback&& on_unhandled, Callback&& on_handled) = 0;
  /// A real clock counts from just before the adapter was made.
  virtual std::chrono::microseconds now() = 0;
  virtual void advance(std::chrono::microseconds duration) = 0;
};

struct Subject {
  Capabilities capabilities;
  std::unique_ptr<AnyLoop> (*make)();
  Contract (*contract)();
};

// A basic group is told by the name of its first member, so that a wrong signature is a compile
// error and not a skipped test. The others have names that an adapter may well inherit from its
// loop, and count only if they can be called as documented.
template <class Adapter>
constexpr Capabilities capabilities_of() {
  using std::chrono::milliseconds;
  Capabilities has;
  has.tasks = requires { &Adapter::post; };
  has.timers = requires { &Adapter::set_timer; };
  has.cancelling = requires { &Adapter::cancel_timer; };
  has.microtasks = requires { &Adapter::queue_microtask; };
  has.promises = requires { &Adapter::make_promise; };
  has.virtual_time = requires { &Adapter::advance; };
  // A member that is a template or is overloaded has no address.
  has.tasks |= requires(Adapter& loop) { loop.post(Callback()); };
  has.timers |= requires(Adapter& loop) { loop.set_timer(milliseconds(), Callback()); };
  has.microtasks |= requires(Adapter& loop) { loop.queue_microtask(Callback()); };
  has.virtual_time |= requires(Adapter& loop) { loop.advance(std::chrono::microseconds()); };
  has.cancelling |= requires(Adapter& loop, decltype(loop.set_timer({}, Callback())) timer) {
    loop.cancel_timer(timer);
  };

  has.intervals = requires(Adapter& loop, decltype(loop.set_timer({}, Callback())) timer) {
    loop.cancel_timer(timer);
    decltype(timer)(loop.set_interval(milliseconds(), Callback()));
  };
  has.restart = requires(Adapter& loop, decltype(loop.set_timer({}, Callback())) timer) {
    loop.restart_timer(timer, milliseconds());
  };
  has.ticks = requires(Adapter& loop) { loop.next_tick(Callback()); };
  has.frames = requires(Adapter& loop, decltype(loop.request_frame(FrameCallback())) frame) {
    loop.cancel_frame(frame);
  };
  has.rejections = requires(Adapter& loop, decltype(loop.make_promise()) promise) {
    loop.on_unhandled_rejection(promise, Callback());
  };
  has.late_handlers = requires(Adapter& loop, decltype(loop.make_promise()) promise) {
    loop.on_unhandled_rejection(promise, Callback());
    loop.on_rejection_handled(promise, Callback());
  };
  return has;
}

// These three are here for their return types.
template <class Adapter>
auto timer_of(Adapter& adapter) {
  if constexpr (capabilities_of<Adapter>().cancelling || capabilities_of<Adapter>().restart) {
    return adapter.set_timer(std::chrono::milliseconds(), Callback());
  } else {
    return 0;
  }
}
template <class Adapter>
auto frame_of(Adapter& adapter) {
  if constexpr (capabilities_of<Adapter>().frames) {
    return adapter.request_frame(FrameCallback());
  } else {
    return 0;
  }
}
template <class Adapter>
auto promise_of(Adapter& adapter) {
  if constexpr (capabilities_of<Adapter>().promises) {
    return adapter.make_promise();
  } else {
    return 0;
  }
}

/// The adapter's own objects, which stay where they are.
template <class Handle>
class Handles {
 public:
  template <class Made>
  void emplace(AnyLoop::Id id, Made&& handle) {
    while (all_.size() <= id) all_.emplace_back();
    all_[id].emplace(std::forward<Made>(handle));
  }
  Handle& at(AnyLoop::Id id) { return *all_[id]; }

 private:
  std::deque<std::optional<Handle>> all_;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
template <class Adapter>
class ErasedLoop final : public AnyLoop {
 public:
  void run() override { adapter_.run(); }
  void post(Callback&& callback) override {
    if constexpr (kHas.tasks) adapter_.post(std::move(callback));
  }
  void set_timer(Id timer, std::chrono::milliseconds delay, Callback&& callback) override {
    if constexpr (kHas.cancelling || kHas.restart) {
      timers_.emplace(timer, adapter_.set_timer(delay, std::move(callback)));
    } else if constexpr (kHas.timers) {
      adapter_.set_timer(delay, std::move(callback));
    }
  }
  void set_interval(Id timer, std::chrono::milliseconds period, Callback&& callback) override {
    if constexpr (kHas.intervals)
      timers_.emplace(timer, adapter_.set_interval(period, std::move(callback)));
  }
  void cancel_timer(Id timer) override {
    if constexpr (kHas.cancelling) adapter_.cancel_timer(timers_.at(timer));
  }
  void restart_timer(Id timer, std::chrono::milliseconds delay) override {
    if constexpr (kHas.restart) adapter_.restart_timer(timers_.at(timer), delay);
  }
  void queue_microtask(Callback&& callback) override {
    if constexpr (kHas.microtasks) adapter_.queue_microtask(std::move(callback));
  }
  void next_tick(Callback&& callback) override {
    if constexpr (kHas.ticks) adapter_.next_tick(std::move(callback));
  }
  void request_frame(Id frame, FrameCallback&& callback) override {
    if constexpr (kHas.frames) frames_.emplace(frame, adapter_.request_frame(std::move(callback)));
  }
  void cancel_frame(Id frame) override {
    if constexpr (kHas.frames) adapter_.cancel_frame(frames_.at(frame));
  }
  void make_promise(Id promise) override {
    if constexpr (kHas.promises) promises_.emplace(promise, adapter_.make_promise());
  }
  void settle(Id promise, bool rejected) override {
    if constexpr (kHas.promises)
      rejected ? adapter_.reject(promises_.at(promise)) : adapter_.fulfill(promises_.at(promise));
  }
  void adopt(Id promise, Id source) override {
    if constexpr (kHas.promises) adapter_.adopt(promises_.at(promise), promises_.at(source));
  }
  void then(Id promise, Reaction&& reaction) override {
    if constexpr (kHas.promises) adapter_.then(promises_.at(promise), std::move(reaction));
  }
  void watch(Id promise, Callback&& on_unhandled, Callback&& on_handled) override {
    if constexpr (kHas.rejections)
      adapter_.on_unhandled_rejection(promises_.at(promise), std::move(on_unhandled));
    if constexpr (kHas.late_handlers)
      adapter_.on_rejection_handled(promises_.at(promise), std::move(on_handled));
  }
  std::chrono::microseconds now() override {
    if constexpr (kHas.virtual_time) return adapter_.now();
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                 start_);
  }
  void advance(std::chrono::microseconds duration) override {
    if constexpr (kHas.virtual_time) adapter_.advance(duration);
  }

 private:
  static constexpr Capabilities kHas = capabilities_of<Adapter>();
  static_assert(kHas.tasks || kHas.timers || kHas.microtasks || kHas.promises,
                "an adapter needs a public post, set_timer, queue_microtask or make_promise");
  static_assert(kHas.virtual_time ||
                    !(
                        requires { &Adapter::now; } || requires(Adapter& loop) { loop.now(); }),
                "an adapter with now() needs advance(); on a real clock, leave out both");

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Adapter adapter_;
  Handles<decltype(timer_of(std::declval<Adapter&>()))> timers_;
  Handles<decltype(frame_of(std::declval<Adapter&>()))> frames_;
  Handles<decltype(promise_of(std::declval<Adapter&>()))> promises_;
};
#pragma GCC diagnostic pop

template <class Adapter>
Contract contract_of() {
  if constexpr (requires { &Adapter::contract; }) {
    return Adapter::contract();
  } else {
    return {};
  }
}

template <class Adapter>
inline constexpr Subject kSubject{
    capabilities_of<Adapter>(),
    []() -> std::unique_ptr<AnyLoop> { return std::make_unique<ErasedLoop<Adapter>>(); },
    contract_of<Adapter>};

}  // namespace loopcheck::kit
