#pragma once

#include <loopcheck/loop_base.hpp>
#include <stdexcept>
#include <variant>

// Promises with JavaScript's job counts. Dropping the last reference to a pending promise frees
// its handlers without running them.
namespace loopcheck {

template <class T = void, class E = std::exception_ptr>
class Promise;
template <class T = void, class E = std::exception_ptr>
class Resolver;

namespace detail {

template <class T>
using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class Result>
struct Unwrap {
  using Type = Result;
};
template <class T, class E>
struct Unwrap<Promise<T, E>> {
  using Type = T;
};

template <class T, class E>
class PromiseState final : public PromiseCore {
 public:
  using Value = Stored<T>;

  explicit PromiseState(Engine& owner) : PromiseCore(owner) {}
  ~PromiseState() {
    if (rejected()) {
      std::destroy_at(&result_.error);
    } else if (!pending()) {
      std::destroy_at(&result_.value);
    }
  }

  static Ref<PromiseState> make(Engine& owner) {
    if constexpr (Pool::kFits<PromiseState>) {
      return Ref(owner.pool.make<PromiseState>(owner));
    } else {
      return Ref(new PromiseState(owner));
    }
  }

  /// A value that cannot be copied goes to the first handler that takes it.
  decltype(auto) value() {
    if constexpr (std::is_copy_constructible_v<Value>) {
      return std::as_const(result_.value);
    } else {
      return std::move(result_.value);
    }
  }
  const E& error() const { return result_.error; }
  std::exception_ptr exception() const override {
    if constexpr (std::is_same_v<E, std::exception_ptr>) return result_.error;
    return nullptr;
  }

  void fulfill(Value value) {
    std::construct_at(&result_.value, std::move(value));
    settle(Status::Fulfilled);
  }
  void reject(E error) {
    std::construct_at(&result_.error, std::move(error));
    settle(Status::Rejected);
  }
  void settle_as(PromiseState& other) {
    other.rejected() ? reject(other.error()) : fulfill(other.value());
  }

  /// Follows a thenable: `call_then` gets a new resolver, from a job of its own.
  template <class F>
  void follow(F&& call_then) {
    engine.require_loop();
    engine.microtasks.push(
        make_job(engine.pool, [self = Ref(this), call_then = std::forward<F>(call_then)]() mutable {
          call_then(Resolver<T, E>(std::move(self)));
        }));
  }

  void resolve(Value value) { fulfill(std::move(value)); }
  void resolve(Promise<T, E> other) {
    if (&other.state() == this) {
      return reject(
          std::make_exception_ptr(std::logic_error("a promise was resolved with itself")));
    }
    follow([other = std::move(other)](Resolver<T, E> resolver) {
      other.state().subscribe([resolver = std::move(resolver)](PromiseState& source) {
        resolver.claim([&](PromiseState& target) { target.settle_as(source); });
      });
    });
  }

  /// Calls `handler` with this promise, from a job, once it is settled.
  template <class F>
  void subscribe(F&& handler) {
    struct Holder : Reaction {
      explicit Holder(F&& held) : Reaction{{finish_holder}}, handler(std::forward<F>(held)) {}

      static void finish_holder(Job* job, Pool& pool, bool run) {
        auto* self = static_cast<Holder*>(job);
        auto* const settled = static_cast<PromiseState*>(self->source);
        const AtExit free([&] {
          pool.destroy(self);
          if (settled != nullptr) release(*settled);
        });
        if (run) self->handler(*settled);
      }

      std::decay_t<F> handler;
    };
    engine.require_loop();
    attach(engine.pool.make<Holder>(std::forward<F>(handler)));
  }

  /// As subscribe, and `handler` also gets the promise that this returns, to settle it.
  template <class U, class F>
  Promise<U, E> derive(F&& handler) {
    Ref<PromiseState<U, E>> derived = PromiseState<U, E>::make(engine);
    subscribe([derived, handler = std::forward<F>(handler)](PromiseState& source) mutable {
      handler(source, *derived);
    });
    return Promise<U, E>(std::move(derived));
  }

 private:
  friend PromiseCore;

  void free() noexcept override {
    if constexpr (Pool::kFits<PromiseState>) {
      engine.pool.destroy(this);
    } else {
      delete this;
    }
  }

  union Result {
    Result() {}   // NOLINT(modernize-use-equals-default): the status says which member is alive.
    ~Result() {}  // NOLINT(modernize-use-equals-default)
    Value value;
    E error;
  } result_;
};

/// Resolves `target` with what `produce` returns, or rejects it with what that throws.
template <class State, class F>
void resolve_with_result(State& target, F&& produce) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<F>>) {
      produce();
      target.fulfill({});
    } else {
      target.resolve(produce());
    }
  } catch (...) {
    target.reject(std::current_exception());
  }
}

template <class T, class F, class State>
auto call_with_value(F& handler, State& source) {
  if constexpr (std::is_void_v<T>) {
    return handler();
  } else {
    return handler(source.value());
  }
}

}  // namespace detail

/// Settles one promise. Of all its copies, only the first call counts.
template <class T, class E>
class Resolver {
 public:
  using State = detail::PromiseState<T, E>;

  explicit Resolver(detail::Ref<State> state) : state_(std::move(state)), epoch_(state_->epoch) {}

  void resolve(detail::Stored<T> value) const {
    claim([&](State& state) { state.fulfill(std::move(value)); });
  }
  void resolve() const
    requires std::is_void_v<T>
  {
    resolve(std::monostate{});
  }
  /// Adopts the other promise's outcome, which costs two jobs.
  void resolve(Promise<T, E> other) const {
    claim([&](State& state) { state.resolve(std::move(other)); });
  }
  void reject(E error) const {
    claim([&](State& state) { state.reject(std::move(error)); });
  }

  /// Lets `settle` decide the promise, if this is the first call.
  template <class F>
  void claim(F&& settle) const {
    if (state_->epoch != epoch_) return;
    ++state_->epoch;
    settle(*state_);
  }

 private:
  detail::Ref<State> state_;
  std::uint32_t epoch_;
};

/// A handler may return a value, nothing, or a promise, which is adopted. Its exception rejects
/// the promise that `then` returned. Attaching one after the loop is gone throws std::logic_error.
template <class T, class E>
class Promise {
 public:
  using State = detail::PromiseState<T, E>;

  explicit Promise(detail::Ref<State> state) : state_(std::move(state)) {}

  bool pending() const { return state_->pending(); }
  bool rejected() const { return state_->rejected(); }
  State& state() const { return *state_; }

  template <class F>
  auto then(F on_value) const {
    return state_->template derive<ResultOf<F>>(
        [on_value = std::move(on_value)](State& source, auto& target) mutable {
          if (source.rejected()) return target.reject(source.error());
          detail::resolve_with_result(target,
                                      [&] { return detail::call_with_value<T>(on_value, source); });
        });
  }

  template <class F, class G>
  auto then(F on_value, G on_error) const {
    return state_->template derive<ResultOf<F>>(
        [on_value = std::move(on_value), on_error = std::move(on_error)](State& source,
                                                                         auto& target) mutable {
          if (source.rejected())
            return detail::resolve_with_result(target, [&] { return on_error(source.error()); });
          detail::resolve_with_result(target,
                                      [&] { return detail::call_with_value<T>(on_value, source); });
        });
  }

  /// JavaScript's `catch`.
  template <class G>
  Promise catch_error(G on_error) const {
    return state_->template derive<T>(
        [on_error = std::move(on_error)](State& source, State& target) mutable {
          if (!source.rejected()) return target.fulfill(source.value());
          detail::resolve_with_result(target, [&] { return on_error(source.error()); });
        });
  }

  /// The outcome passes through once `cleanup`, and any promise that it returns, is done.
  template <class F>
  Promise finally(F cleanup) const {
    return state_->template derive<T>(
        [cleanup = std::move(cleanup)](State& source, State& target) mutable {
          detail::resolve_with_result(target, [&] {
            return as_promise(source.engine, cleanup)
                .state()
                .template derive<T>([outcome = detail::Ref(&source)](auto& cleaned, State& passed) {
                  cleaned.rejected() ? passed.reject(cleaned.error()) : passed.settle_as(*outcome);
                });
          });
        });
  }

 private:
  template <class F>
  using ResultOf = typename detail::Unwrap<decltype(detail::call_with_value<T>(
      std::declval<F&>(), std::declval<State&>()))>::Type;

  template <class F>
  static auto as_promise(detail::Engine& engine, F& produce) {
    using Result = std::invoke_result_t<F&>;
    if constexpr (std::is_same_v<Result, typename detail::Unwrap<Result>::Type>) {
      produce();
      Promise<void, E> done(detail::PromiseState<void, E>::make(engine));
      done.state().fulfill({});
      return done;
    } else {
      return produce();
    }
  }

  detail::Ref<State> state_;
};

template <class T = void, class E = std::exception_ptr>
struct PromiseWithResolver {
  Promise<T, E> promise;
  Resolver<T, E> resolver;
};

template <class T = void, class E = std::exception_ptr>
PromiseWithResolver<T, E> make_promise(LoopBase& loop) {
  auto state = detail::PromiseState<T, E>::make(loop.engine());
  return {Promise<T, E>(state), Resolver<T, E>(std::move(state))};
}

template <class T>
Promise<T> resolved(LoopBase& loop, T value) {
  auto state = detail::PromiseState<T, std::exception_ptr>::make(loop.engine());
  state->fulfill(std::move(value));
  return Promise<T>(std::move(state));
}

inline Promise<> resolved(LoopBase& loop) {
  auto state = detail::PromiseState<void, std::exception_ptr>::make(loop.engine());
  state->fulfill({});
  return Promise<>(std::move(state));
}

template <class T = void>
Promise<T> rejected(LoopBase& loop, std::exception_ptr error) {
  auto [promise, resolver] = make_promise<T>(loop);
  resolver.reject(std::move(error));
  return std::move(promise);
}

}  // namespace loopcheck
