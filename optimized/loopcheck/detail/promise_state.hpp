#pragma once

#include <loopcheck/detail/context.hpp>
#include <loopcheck/detail/held.hpp>
#include <variant>

namespace loopcheck::detail {

template <class T>
using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

/// The right to settle a promise, on its own thread. Of all its copies, only the first use counts.
template <class State>
class Claim {
 public:
  explicit Claim(Ref<State> state) : state_(std::move(state)), epoch_(state_->epoch) {}

  template <class F>
  void use(F&& settle) const {
    if (state_->epoch != epoch_) return;
    ++state_->epoch;
    settle(*state_);
  }

 private:
  Ref<State> state_;
  std::uint32_t epoch_;
};

/// The promises of programs and the typed ones are both this.
template <class T, class E>
class PromiseState final : public PromiseCore {
 public:
  using Value = Stored<T>;

  explicit PromiseState(Context& owner) : PromiseCore(owner) {}
  ~PromiseState() = default;

  static Ref<PromiseState> make(Context& owner) {
    return Ref(owner.pool.make<PromiseState>(owner));
  }

  const Held<Value>& held() const { return result_.value; }
  const E& error() const { return result_.error; }
  std::exception_ptr exception() const override {
    if constexpr (std::is_same_v<E, std::exception_ptr>) return result_.error;
    return nullptr;
  }

  void fulfill(Value value) {
    std::construct_at(&result_.value, context.pool, std::move(value));
    settle(Status::Fulfilled);
  }
  void reject(E error) {
    std::construct_at(&result_.error, std::move(error));
    settle(Status::Rejected);
  }
  void settle_as(const PromiseState& other) {
    if (other.rejected()) return reject(other.error());
    std::construct_at(&result_.value, other.held());
    settle(Status::Fulfilled);
  }

  /// The steps of ECMA-262's promise resolve functions. `resolution` knows what kind of value it
  /// is:
  ///
  /// - `is(promise)` says whether it is that very promise, which `self_resolution_error()` rejects.
  /// - `read_then()` gives what that threw, if anything.
  /// - `plain_value()` gives the value, unless it is a thenable.
  /// - `thenable_job()` gives a function that calls its `then` with a claim, and returns what that
  ///   threw, if anything.
  template <class Resolution>
  void resolve(Resolution resolution) {
    if (resolution.is(*this)) return reject(resolution.self_resolution_error());
    if constexpr (requires { resolution.plain_value(); }) {
      if (std::optional<E> thrown = resolution.read_then()) return reject(std::move(*thrown));
      if (std::optional<Value> value = resolution.plain_value()) return fulfill(std::move(*value));
    }
    context.require_loop();
    context.microtasks.push(
        make_job(context.pool, [self = Ref(this), call_then = resolution.thenable_job()]() mutable {
          const Claim<PromiseState> claim(std::move(self));
          if (std::optional<E> thrown = call_then(claim))
            claim.use([&](PromiseState& promise) { promise.reject(std::move(*thrown)); });
        }));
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
    context.require_loop();
    attach(context.pool.make<Holder>(std::forward<F>(handler)));
  }

  /// As subscribe, and `handler` also gets the promise that this returns, to settle it.
  template <class U, class F>
  Ref<PromiseState<U, E>> derive(F&& handler) {
    Ref<PromiseState<U, E>> derived = PromiseState<U, E>::make(context);
    subscribe([derived, handler = std::forward<F>(handler)](PromiseState& source) mutable {
      handler(source, *derived);
    });
    return derived;
  }

 private:
  friend PromiseCore;

  void free() noexcept override {
    if (rejected()) {
      std::destroy_at(&result_.error);
    } else if (!pending()) {
      std::destroy_at(&result_.value);
    }
    // Once the loop is gone, a resolver on any thread may still look at it.
    if (!has_resolvers()) [[likely]]
      context.pool.destroy(this);
  }

  union Result {
    Result() {}   // NOLINT(modernize-use-equals-default): the status says which member is alive.
    ~Result() {}  // NOLINT(modernize-use-equals-default)
    Held<Value> value;
    E error;
  } result_;
};

}  // namespace loopcheck::detail
