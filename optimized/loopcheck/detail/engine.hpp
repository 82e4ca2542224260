#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <loopcheck/detail/jobs.hpp>
#include <loopcheck/detail/list.hpp>
#include <vector>

namespace loopcheck::detail {

class Engine;
class PromiseCore;

/// One node per `then`. It waits on its promise, and then becomes the job itself.
struct Reaction : Job {
  /// Set, and counted as a reference, only once the promise is settled; a pending promise would
  /// otherwise keep itself alive.
  PromiseCore* source = nullptr;
};

/// A counted reference to a promise.
template <class State>
class Ref {
 public:
  explicit Ref(State* state) noexcept : state_(state) { ++state_->references_; }
  Ref(const Ref& other) noexcept : Ref(other.state_) {}
  Ref(Ref&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Ref() {
    if (state_ != nullptr) State::release(*state_);
  }

  State* get() const { return state_; }
  State& operator*() const { return *state_; }
  State* operator->() const { return state_; }

 private:
  State* state_;
};

/// What a loop wants to know about its promises.
class RejectionTracker {
 public:
  /// The promise got its first reaction after it was marked as reported.
  virtual void handled_late(PromiseCore& /*promise*/) {}

 protected:
  ~RejectionTracker() = default;
};

/// The part of a loop that its promises need. A promise may outlive its loop, so whichever of
/// them goes last frees the engine.
class Engine {
 public:
  /// Frees all microtasks and reactions without running them. Returns whether there were any.
  bool drop_all();
  /// Called by the loop as it is destroyed.
  void abandon();
  void require_loop() const {
    if (tracker == nullptr) [[unlikely]]
      throw_loop_is_gone();
  }

  Pool pool;
  JobQueue microtasks;
  /// Promises that were rejected with no reaction attached, in that order.
  std::vector<Ref<PromiseCore>> rejections;
  /// Null once the loop is gone.
  RejectionTracker* tracker = nullptr;
  /// For tracing. Called just before a promise's reactions are queued.
  std::function<void(PromiseCore&)> on_settled;

 private:
  friend class PromiseCore;
  [[noreturn]] static void throw_loop_is_gone();
  void destroy() noexcept;

  /// Pending promises that have reactions, which may hold the promise in a cycle.
  List<PromiseCore> waiting_;
  /// Reactions that are about to be freed. A queue, as recursion would overflow on a long chain.
  JobQueue doomed_;
  bool freeing_doomed_ = false;
  /// The loop and each promise.
  std::size_t owners_ = 1;
};

/// The promise state machine, apart from the type of the result.
class PromiseCore : public Link {
 public:
  enum class Status : std::uint8_t { Pending, Fulfilled, Rejected };

  explicit PromiseCore(Engine& owner) : Link{this, this}, engine(owner) { ++engine.owners_; }
  PromiseCore(const PromiseCore&) = delete;
  PromiseCore& operator=(const PromiseCore&) = delete;

  bool pending() const { return status_ == Status::Pending; }
  bool rejected() const { return status_ == Status::Rejected; }
  bool handled() const { return handled_; }
  /// The rejection's exception, if its reason is one.
  virtual std::exception_ptr exception() const = 0;

  void attach(Reaction* reaction) {
    if (pending()) {
      // A ring, known by its last member, so that one pointer gives both ends.
      reaction->next =
          last_reaction_ == nullptr ? reaction : std::exchange(last_reaction_->next, reaction);
      if (std::exchange(last_reaction_, reaction) == nullptr) engine.waiting_.push_back(*this);
    } else {
      if (std::exchange(reported, false)) engine.tracker->handled_late(*this);
      enqueue(reaction);
    }
    handled_ = true;
  }

  /// A template, so that a caller who knows the type frees the promise without a virtual call.
  template <class State>
  static void release(State& state) noexcept {
    if (--state.references_ != 0) return;
    Engine& owner = state.engine;
    if (state.last_reaction_ != nullptr) [[unlikely]] {
      state.free_with_reactions();
    } else {
      state.free();
    }
    if (--owner.owners_ == 0) [[unlikely]]
      owner.destroy();
  }

  Engine& engine;
  /// The pair of resolving functions that may still act is the one that was made in this epoch.
  std::uint32_t epoch = 0;
  /// Free for the embedder to use.
  std::uint32_t tag = 0;
  /// Set by the loop when it reports the rejection as unhandled.
  bool reported = false;

 protected:
  ~PromiseCore() = default;

  void settle(Status status) {
    status_ = status;
    if (status == Status::Rejected || engine.on_settled) [[unlikely]]
      announce();
    take_reactions([this](Reaction* reaction) { enqueue(reaction); });
  }

  /// Destroys and frees the object.
  virtual void free() noexcept = 0;

 private:
  template <class>
  friend class Ref;
  friend class Engine;

  void announce();

  void enqueue(Reaction* reaction) {
    ++references_;
    reaction->source = this;
    engine.microtasks.push(reaction);
  }

  template <class Take>
  void take_reactions(Take take) {
    Job* const last = std::exchange(last_reaction_, nullptr);
    if (last == nullptr) return;
    unlink();
    for (Job* job = std::exchange(last->next, nullptr); job != nullptr;) {
      take(static_cast<Reaction*>(std::exchange(job, job->next)));
    }
  }

  void free_with_reactions() noexcept;

  Status status_ = Status::Pending;
  bool handled_ = false;
  std::uint32_t references_ = 0;
  Job* last_reaction_ = nullptr;
};

}  // namespace loopcheck::detail
