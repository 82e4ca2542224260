#pragma once

#include <coroutine>
#include <loopcheck/promise.hpp>

// A function that returns a Promise and takes a loop by reference can be a coroutine. It behaves
// as an async function: it starts at once, and each co_await costs one job.
namespace loopcheck {
namespace detail {

template <class First, class... Rest>
LoopBase& loop_among(First& first, Rest&... rest) {
  if constexpr (std::is_convertible_v<First&, LoopBase&>) {
    return first;
  } else {
    static_assert(sizeof...(Rest) > 0,
                  "A coroutine that returns a Promise needs a Loop& parameter");
    return loop_among(rest...);
  }
}

template <class T>
class CoroutineBase {
 public:
  template <class... Parameters>
  explicit CoroutineBase(Parameters&... parameters)
      : state_(State::make(loop_among(parameters...).engine())) {}

  Promise<T> get_return_object() { return Promise<T>(state_); }
  std::suspend_never initial_suspend() noexcept { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void unhandled_exception() { state_->reject(std::current_exception()); }

 protected:
  using State = PromiseState<T, std::exception_ptr>;

  Ref<State> state_;
};

template <class T>
struct Coroutine : CoroutineBase<T> {
  using CoroutineBase<T>::CoroutineBase;

  void return_value(T value) { this->state_->fulfill(std::move(value)); }
  void return_value(Promise<T> other) { this->state_->resolve(std::move(other)); }
};

template <>
struct Coroutine<void> : CoroutineBase<void> {
  using CoroutineBase<void>::CoroutineBase;

  void return_void() { state_->fulfill({}); }
};

template <class T>
class Awaiter {
 public:
  explicit Awaiter(Promise<T> promise) : promise_(std::move(promise)) {}

  bool await_ready() const noexcept { return false; }

  // The reaction owns the coroutine, and the awaiter lets go of the promise. So a coroutine whose
  // promise can no longer settle is destroyed.
  void await_suspend(std::coroutine_handle<> coroutine) {
    const Promise<T> awaited = std::move(promise_);
    awaited.state().engine.require_loop();
    awaited.state().subscribe([this, frame = Frame(coroutine.address())](State& source) mutable {
      settled_ = &source;
      std::coroutine_handle<>::from_address(frame.release()).resume();
    });
  }

  T await_resume() {
    if (settled_->rejected()) std::rethrow_exception(settled_->error());
    if constexpr (!std::is_void_v<T>) return settled_->value();
  }

 private:
  using State = PromiseState<T, std::exception_ptr>;
  struct DestroyFrame {
    void operator()(void* frame) const { std::coroutine_handle<>::from_address(frame).destroy(); }
  };
  using Frame = std::unique_ptr<void, DestroyFrame>;

  Promise<T> promise_;
  State* settled_ = nullptr;
};

}  // namespace detail

template <class T>
detail::Awaiter<T> operator co_await(const Promise<T>& promise) {
  return detail::Awaiter<T>(promise);
}

template <class T>
detail::Awaiter<T> operator co_await(Promise<T>&& promise) {
  return detail::Awaiter<T>(std::move(promise));
}

}  // namespace loopcheck

template <class T, class... Parameters>
struct std::coroutine_traits<loopcheck::Promise<T>, Parameters...> {
  using promise_type = loopcheck::detail::Coroutine<T>;
};
