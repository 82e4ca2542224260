#pragma once

#include <loopcheck/detail/promise_state.hpp>
#include <loopcheck/loop_base.hpp>

// Promises with JavaScript's job counts. Dropping the last reference to a pending promise frees
// its handlers without running them.
namespace loopcheck {

template <class T = void>
class Promise;

namespace detail {

template <class T>
using StateOf = PromiseState<T, std::exception_ptr>;

template <class Result>
struct Unwrap {
  using Type = Result;
};
template <class T>
struct Unwrap<Promise<T>> {
  using Type = T;
};

/// A promise, as what another one is resolved with.
template <class T>
struct Adoption {
  bool is(const StateOf<T>& promise) const { return &promise == source.get(); }
  static std::exception_ptr self_resolution_error() {
    return std::make_exception_ptr(std::logic_error("a promise was resolved with itself"));
  }
  auto thenable_job() {
    return [followed = std::move(source)](const Claim<StateOf<T>>& claim) {
      followed->subscribe([claim](StateOf<T>& settled) {
        claim.use([&](StateOf<T>& promise) { promise.settle_as(settled); });
      });
      return std::optional<std::exception_ptr>();
    };
  }

  Ref<StateOf<T>> source;
};

template <class T>
void resolve_state(StateOf<T>& target, std::type_identity_t<Stored<T>> value) {
  target.fulfill(std::move(value));
}
template <class T>
void resolve_state(StateOf<T>& target, const Promise<T>& other) {
  target.resolve(Adoption<T>{Ref(&other.state())});
}

/// Resolves `target` with what `produce` returns, or rejects it with what that throws.
template <class T, class F>
void resolve_with_result(StateOf<T>& target, F&& produce) {
  using Result = std::invoke_result_t<F>;
  static_assert(
      std::is_void_v<typename Unwrap<Result>::Type> == std::is_void_v<T>,
      "A handler's result becomes the promise's value, so for a Promise<T> it has to "
      "return a T or a Promise<T>, even if it always throws, and for a Promise<void> no value");
  try {
    if constexpr (std::is_void_v<Result>) {
      produce();
      target.fulfill({});
    } else {
      resolve_state(target, produce());
    }
  } catch (...) {
    target.reject(std::current_exception());
  }
}

/// Only a handler whose parameter is known to be a value is sure to take what it is given.
template <class F, class Value>
constexpr bool takes_by_value() {
  if constexpr (requires { &F::operator(); } || std::is_pointer_v<F>) {
    return []<class Result, class... Parameters>(std::function<Result(Parameters...)>* /*type*/) {
      return (std::is_same_v<Parameters, Value> || ...);
    }(static_cast<decltype(std::function{std::declval<F>()})*>(nullptr));
  } else {
    return false;
  }
}

template <class T, class F>
auto call_with_value(F& handler, StateOf<T>& source) {
  if constexpr (std::is_void_v<T>) {
    return handler();
  } else if constexpr (kIsCopyable<T>) {
    return handler(source.held().get(false));
  } else {
    return handler(source.held().get(takes_by_value<F, T>()));
  }
}

}  // namespace detail

/// Settles one promise. Of all its copies, only the first call counts.
///
/// It may be copied, used and dropped on any thread, and may outlive its loop. A call on another
/// thread than the loop's is posted to the loop, and takes effect there.
template <class T = void>
class Resolver {
 public:
  /// Requires a new promise.
  explicit Resolver(detail::StateOf<T>& state) : state_(&state) { state.add_first_resolver(); }
  Resolver(const Resolver& other) noexcept : state_(other.state_) {
    if (state_ != nullptr) state_->add_resolver();
  }
  Resolver(Resolver&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Resolver& operator=(Resolver other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Resolver() {
    if (state_ != nullptr) state_->drop_resolver();
  }

  void resolve(detail::Stored<T> value) const {
    settle([held = std::move(value)](State& state) mutable { state.fulfill(std::move(held)); });
  }
  void resolve() const
    requires std::is_void_v<T>
  {
    resolve(std::monostate{});
  }
  /// Adopts the other promise's outcome, which costs two jobs. Like any use of a promise, this is
  /// for the loop's thread.
  void resolve(const Promise<T>& other) const {
    settle([other](State& state) { detail::resolve_state(state, other); });
  }
  void reject(std::exception_ptr error) const {
    settle([held = std::move(error)](State& state) mutable { state.reject(std::move(held)); });
  }

 private:
  using State = detail::StateOf<T>;

  template <class F>
  void settle(F decide) const {
    if (state_ == nullptr) return;
    if (state_->context.is_on_this_thread()) [[likely]]
      return settle_here(decide);
    state_->context.post(
        [self = *this, later = std::move(decide)]() mutable { self.settle_here(later); });
  }
  template <class F>
  void settle_here(F& decide) const {
    if (state_->can_be_seen() && std::exchange(state_->epoch, 1) == 0) decide(*state_);
  }

  State* state_;
};

/// A handler may return a value, nothing, or a promise, which is adopted. Its exception rejects
/// the promise that `then` returned. Attaching one after the loop is gone throws std::logic_error.
///
/// A value that cannot be copied goes to the first handler or co_await that takes it by value.
/// Until then any handler may look at it, and afterwards std::logic_error takes its place.
template <class T>
class Promise {
 public:
  using State = detail::StateOf<T>;

  explicit Promise(detail::Ref<State> state) : state_(std::move(state)) {}

  bool pending() const { return state_->pending(); }
  bool rejected() const { return state_->rejected(); }
  State& state() const { return *state_; }

  template <class F>
  auto then(F on_value) const {
    return derive<ResultOf<F>>(
        [on_value = std::move(on_value)](State& source, auto& target) mutable {
          if (source.rejected()) return target.reject(source.error());
          detail::resolve_with_result(target,
                                      [&] { return detail::call_with_value(on_value, source); });
        });
  }

  template <class F, class G>
  auto then(F on_value, G on_error) const {
    return derive<ResultOf<F>>([on_value = std::move(on_value), on_error = std::move(on_error)](
                                   State& source, auto& target) mutable {
      if (source.rejected())
        return detail::resolve_with_result(target, [&] { return on_error(source.error()); });
      detail::resolve_with_result(target,
                                  [&] { return detail::call_with_value(on_value, source); });
    });
  }

  /// JavaScript's `catch`.
  template <class G>
  Promise catch_error(G on_error) const {
    return derive<T>([on_error = std::move(on_error)](State& source, State& target) mutable {
      if (!source.rejected()) return target.settle_as(source);
      detail::resolve_with_result(target, [&] { return on_error(source.error()); });
    });
  }

  /// The outcome passes through once `cleanup`, and any promise that it returns, is done.
  template <class F>
  Promise finally(F cleanup) const {
    return derive<T>([cleanup = std::move(cleanup)](State& source, State& target) mutable {
      detail::resolve_with_result(target, [&] {
        return as_promise(source.context, cleanup)
            .template derive<T>([outcome = detail::Ref(&source)](auto& cleaned, State& passed) {
              cleaned.rejected() ? passed.reject(cleaned.error()) : passed.settle_as(*outcome);
            });
      });
    });
  }

 private:
  template <class>
  friend class Promise;

  template <class F>
  using ResultOf = typename detail::Unwrap<decltype(detail::call_with_value(
      std::declval<F&>(), std::declval<State&>()))>::Type;

  template <class U, class F>
  Promise<U> derive(F&& handler) const {
    return Promise<U>(state_->template derive<U>(std::forward<F>(handler)));
  }

  template <class F>
  static auto as_promise(detail::Context& context, F& produce) {
    using Result = std::invoke_result_t<F&>;
    if constexpr (std::is_same_v<Result, typename detail::Unwrap<Result>::Type>) {
      produce();
      Promise<void> done(detail::StateOf<void>::make(context));
      done.state().fulfill({});
      return done;
    } else {
      return produce();
    }
  }

  detail::Ref<State> state_;
};

template <class T = void>
struct PromiseWithResolver {
  Promise<T> promise;
  Resolver<T> resolver;
};

template <class T = void>
PromiseWithResolver<T> make_promise(LoopBase& loop) {
  auto state = detail::StateOf<T>::make(loop.context());
  Resolver<T> resolver(*state);
  return {Promise<T>(std::move(state)), std::move(resolver)};
}

template <class T>
Promise<T> resolved(LoopBase& loop, T value) {
  auto state = detail::StateOf<T>::make(loop.context());
  state->fulfill(std::move(value));
  return Promise<T>(std::move(state));
}

inline Promise<> resolved(LoopBase& loop) {
  auto state = detail::StateOf<void>::make(loop.context());
  state->fulfill({});
  return Promise<>(std::move(state));
}

template <class T = void>
Promise<T> rejected(LoopBase& loop, std::exception_ptr error) {
  auto state = detail::StateOf<T>::make(loop.context());
  state->reject(std::move(error));
  return Promise<T>(std::move(state));
}

}  // namespace loopcheck
