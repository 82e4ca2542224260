#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <type_traits>

// Puts another C++ loop under loopcheck's properties and fuzzer. An adapter is a class with a
// default constructor, a `run()` that returns once no work is left, and any of these groups:
//
//   tasks         void post(Callback)
//   timers        Timer set_timer(std::chrono::milliseconds, Callback)
//   cancelling    void cancel_timer(Timer&)
//   microtasks    void queue_microtask(Callback)
//   promises      Promise make_promise();  void fulfill(Promise&);  void reject(Promise&);
//                 void adopt(Promise&, Promise& source);  void then(Promise&, Reaction)
//   virtual time  std::chrono::microseconds now();  void advance(std::chrono::microseconds)
//
// Each program gets a new adapter. Callbacks do not throw. docs/adapters.md has the details.
namespace loopcheck {

using Callback = std::function<void()>;
using Reaction = std::function<void(bool rejected)>;

namespace kit {

struct Capabilities {
  bool tasks = false;
  bool timers = false;
  bool cancelling = false;
  bool microtasks = false;
  bool promises = false;
  bool virtual_time = false;
};

/// An adapter behind virtual functions. Its timers and promises go by numbers of our choosing.
class AnyLoop {
 public:
  virtual ~AnyLoop() = default;
  virtual void run() = 0;
  virtual void post(const Callback& callback) = 0;
  virtual void set_timer(std::uint32_t timer, std::chrono::milliseconds delay,
                         const Callback& callback) = 0;
  virtual void cancel_timer(std::uint32_t timer) = 0;
  virtual void queue_microtask(const Callback& callback) = 0;
  virtual void make_promise(std::uint32_t promise) = 0;
  virtual void settle(std::uint32_t promise, bool rejected) = 0;
  virtual void adopt(std::uint32_t promise, std::uint32_t source) = 0;
  virtual void then(std::uint32_t promise, const Reaction& reaction) = 0;
  virtual std::chrono::microseconds now() = 0;
  virtual void advance(std::chrono::microseconds duration) = 0;
};

struct Subject {
  Capabilities capabilities;
  std::unique_ptr<AnyLoop> (*make)();
};

// A group is told by the name of its first member, so that a wrong signature is a compile error
// and not a skipped test.
template <class Adapter>
constexpr Capabilities capabilities_of() {
  Capabilities has;
  has.tasks = requires { &Adapter::post; };
  has.timers = requires { &Adapter::set_timer; };
  has.cancelling = requires { &Adapter::cancel_timer; };
  has.microtasks = requires { &Adapter::queue_microtask; };
  has.promises = requires { &Adapter::make_promise; };
  has.virtual_time = requires { &Adapter::advance; };
  // A member that is a template or is overloaded has no address.
  has.tasks |= requires(Adapter loop) { loop.post(Callback()); };
  has.timers |= requires(Adapter loop) { loop.set_timer(std::chrono::milliseconds(), Callback()); };
  has.microtasks |= requires(Adapter loop) { loop.queue_microtask(Callback()); };
  return has;
}

// These two are here for their return types.
template <class Adapter>
auto timer_of(Adapter& adapter) {
  if constexpr (capabilities_of<Adapter>().cancelling) {
    return adapter.set_timer(std::chrono::milliseconds(), Callback());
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

template <class Adapter>
class ErasedLoop final : public AnyLoop {
 public:
  void run() override { adapter_.run(); }
  void post([[maybe_unused]] const Callback& callback) override {
    if constexpr (kHas.tasks) adapter_.post(Callback(callback));
  }
  void set_timer([[maybe_unused]] std::uint32_t timer,
                 [[maybe_unused]] std::chrono::milliseconds delay,
                 [[maybe_unused]] const Callback& callback) override {
    if constexpr (kHas.cancelling) {
      timers_.emplace(timer, adapter_.set_timer(delay, Callback(callback)));
    } else if constexpr (kHas.timers) {
      adapter_.set_timer(delay, Callback(callback));
    }
  }
  void cancel_timer([[maybe_unused]] std::uint32_t timer) override {
    if constexpr (kHas.cancelling) adapter_.cancel_timer(timers_.at(timer));
  }
  void queue_microtask([[maybe_unused]] const Callback& callback) override {
    if constexpr (kHas.microtasks) adapter_.queue_microtask(Callback(callback));
  }
  void make_promise([[maybe_unused]] std::uint32_t promise) override {
    if constexpr (kHas.promises) promises_.emplace(promise, adapter_.make_promise());
  }
  void settle([[maybe_unused]] std::uint32_t promise, [[maybe_unused]] bool rejected) override {
    if constexpr (kHas.promises)
      rejected ? adapter_.reject(promises_.at(promise)) : adapter_.fulfill(promises_.at(promise));
  }
  void adopt([[maybe_unused]] std::uint32_t promise,
             [[maybe_unused]] std::uint32_t source) override {
    if constexpr (kHas.promises) adapter_.adopt(promises_.at(promise), promises_.at(source));
  }
  void then([[maybe_unused]] std::uint32_t promise,
            [[maybe_unused]] const Reaction& reaction) override {
    if constexpr (kHas.promises) adapter_.then(promises_.at(promise), Reaction(reaction));
  }
  std::chrono::microseconds now() override {
    if constexpr (kHas.virtual_time) return adapter_.now();
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                 start_);
  }
  void advance([[maybe_unused]] std::chrono::microseconds duration) override {
    if constexpr (kHas.virtual_time) adapter_.advance(duration);
  }

 private:
  static constexpr Capabilities kHas = capabilities_of<Adapter>();

  Adapter adapter_;
  std::map<std::uint32_t, decltype(timer_of(std::declval<Adapter&>()))> timers_;
  std::map<std::uint32_t, decltype(promise_of(std::declval<Adapter&>()))> promises_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <class Adapter>
inline constexpr Subject kSubject{capabilities_of<Adapter>(), []() -> std::unique_ptr<AnyLoop> {
                                    return std::make_unique<ErasedLoop<Adapter>>();
                                  }};

}  // namespace kit
}  // namespace loopcheck
