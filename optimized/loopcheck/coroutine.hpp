#pragma once

#include <coroutine>
#include <cstring>
#include <loopcheck/promise.hpp>

// A function that returns a Promise can be a coroutine. It behaves as an async function: it starts
// at once, and each co_await costs one job. Its loop is a parameter, or else the public `loop` or
// `loop()` of its own object or of a parameter.
namespace loopcheck {
namespace detail {

template <class T>
concept IsLoop = std::is_convertible_v<T&, LoopBase&>;
template <class T>
concept HasLoop = requires(T& holder) { static_cast<LoopBase&>(holder.loop); };
template <class T>
concept GivesLoop = requires(T& holder) { static_cast<LoopBase&>(holder.loop()); };

/// With `TakesAnyHolder`, it settles for an object that knows a loop.
template <bool TakesAnyHolder, class First, class... Rest>
LoopBase& first_loop(First& first, Rest&... rest) {
  if constexpr (IsLoop<First>) {
    return first;
  } else if constexpr (TakesAnyHolder && HasLoop<First>) {
    return first.loop;
  } else if constexpr (TakesAnyHolder && GivesLoop<First>) {
    return first.loop();
  } else {
    return first_loop<TakesAnyHolder>(rest...);
  }
}

template <class... Parameters>
Context& context_among(Parameters&... parameters) {
  constexpr bool kHasOne = (IsLoop<Parameters> || ...);
  constexpr bool kHasAHolder = ((HasLoop<Parameters> || GivesLoop<Parameters>) || ...);
  static_assert(
      kHasOne || kHasAHolder,
      "A coroutine that returns a Promise needs a Loop& parameter, or to be a member of a "
      "class with a public `loop` or `loop()`");
  if constexpr (kHasOne || kHasAHolder) {
    return first_loop<!kHasOne>(parameters...).context();
  } else {
    std::terminate();
  }
}

template <class T>
struct Returning {
  void return_value(T value) { state->fulfill(std::move(value)); }
  void return_value(const Promise<T>& other) { resolve_state(*state, other); }

  Ref<StateOf<T>> state;
};

template <>
struct Returning<void> {
  void return_void() const { state->fulfill({}); }

  Ref<StateOf<void>> state;
};

template <class T, class... Parameters>
struct Coroutine : Returning<T> {
  explicit Coroutine(Parameters&... parameters)
      : Returning<T>{StateOf<T>::make(context_among(parameters...))} {}

  // The context's address follows the frame, since operator delete gets no parameters.
  static void* operator new(std::size_t size, Parameters&... parameters) {
    Context* context = &context_among(parameters...);
    void* frame = context->allocate(size + sizeof(void*));
    std::memcpy(static_cast<std::byte*>(frame) + size, static_cast<void*>(&context), sizeof(void*));
    return frame;
  }
  static void operator delete(void* frame, std::size_t size) noexcept {
    Context* context = nullptr;
    std::memcpy(static_cast<void*>(&context), static_cast<std::byte*>(frame) + size, sizeof(void*));
    context->deallocate(frame, size + sizeof(void*));
  }

  Promise<T> get_return_object() { return Promise<T>(this->state); }
  std::suspend_never initial_suspend() noexcept { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void unhandled_exception() { this->state->reject(std::current_exception()); }
};

/// It is its own reaction, in the coroutine's frame.
template <class T>
class Awaiter : Reaction {
 public:
  explicit Awaiter(Promise<T> promise)
      : Reaction{{finish_awaiting}}, promise_(std::move(promise)) {}

  bool await_ready() const noexcept { return false; }

  // The reaction owns the coroutine, and the awaiter lets go of the promise. So a coroutine whose
  // promise can no longer settle is destroyed.
  void await_suspend(std::coroutine_handle<> coroutine) {
    const Promise<T> awaited = std::move(promise_);
    awaited.state().context.require_loop();
    coroutine_ = coroutine;
    awaited.state().attach(this);
  }

  T await_resume() {
    const auto& settled = *static_cast<StateOf<T>*>(source);
    if (settled.rejected()) std::rethrow_exception(settled.error());
    if constexpr (!std::is_void_v<T>) return settled.held().get(true);
  }

 private:
  static void finish_awaiting(Job* job, Pool& /*pool*/, bool run) {
    auto* self = static_cast<Awaiter*>(job);
    auto* const settled = static_cast<StateOf<T>*>(self->source);
    run ? self->coroutine_.resume() : self->coroutine_.destroy();
    if (settled != nullptr) PromiseCore::release(*settled);
  }

  Promise<T> promise_;
  std::coroutine_handle<> coroutine_;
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
  using promise_type = loopcheck::detail::Coroutine<T, std::remove_reference_t<Parameters>...>;
};
