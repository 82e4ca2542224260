#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <loopcheck/detail/inbox.hpp>
#include <loopcheck/detail/jobs.hpp>
#include <loopcheck/detail/list.hpp>
#include <thread>
#include <vector>

namespace loopcheck {
class Loop;
}

namespace loopcheck::detail {

class Context;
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
  Ref() = default;
  explicit Ref(State* state) noexcept : state_(state) { ++state_->references_; }
  Ref(const Ref& other) noexcept : state_(other.state_) {
    if (state_ != nullptr) ++state_->references_;
  }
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
  State* state_ = nullptr;
};

/// What a loop wants to know about its promises.
class RejectionTracker {
 public:
  /// The promise got its first reaction after it was marked as reported.
  virtual void handled_late(PromiseCore& /*promise*/) {}

 protected:
  ~RejectionTracker() = default;
};

/// The part of a loop that its promises need. A promise may outlive its loop, and a resolver
/// on another thread may outlive both, so whichever goes last frees the context.
class Context {
 public:
  /// Frees all microtasks and reactions without running them. Returns whether there were any.
  bool drop_all();
  /// Called by the loop as it is destroyed.
  void abandon();
  void require_loop() const {
    if (tracker == nullptr) [[unlikely]]
      throw_loop_is_gone();
  }
  /// Throws std::logic_error if the loop is gone, or of another kind.
  Loop& loop_with_timers() const;

  /// A loop belongs to the thread that last made it, ran it, or made a resolver for it.
  void move_to_this_thread() {
    thread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }
  bool is_on_this_thread() const {
    return thread_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }
  /// From any thread. The callback may hold the last reference to the context.
  template <class F>
  void post(F&& callback) const {
    std::shared_ptr(inbox)->post(std::forward<F>(callback));
  }

  /// Pool memory that keeps the context alive.
  void* allocate(std::size_t size) {
    void* block = pool.allocate(size);
    ++owners_;
    return block;
  }
  void deallocate(void* block, std::size_t size) noexcept {
    pool.deallocate(block, size);
    drop_owner();
  }

  Pool pool;
  JobQueue microtasks;
  /// Promises that were rejected with no reaction attached, in that order.
  std::vector<Ref<PromiseCore>> rejections;
  /// Null once the loop is gone.
  RejectionTracker* tracker = nullptr;
  Loop* loop = nullptr;
  const std::shared_ptr<Inbox> inbox = std::make_shared<Inbox>();
  /// For tracing. Called just before a promise's reactions are queued.
  std::function<void(PromiseCore&)> on_settled;

 private:
  friend class PromiseCore;
  [[noreturn]] static void throw_loop_is_gone();
  void drop_owner() noexcept {
    if (--owners_ == 0) [[unlikely]]
      let_go(kOwnersShare);
  }
  void let_go(std::int64_t share) noexcept;

  static constexpr std::int64_t kOwnersShare = std::int64_t{1} << 62;

  /// Pending promises that have reactions, which may hold the promise in a cycle.
  List<PromiseCore> waiting_;
  /// Promises that have resolvers. They are never in the other list.
  List<PromiseCore> resolvable_;
  /// Reactions that are about to be freed. A queue, as recursion would overflow on a long chain.
  JobQueue doomed_;
  bool freeing_doomed_ = false;
  /// The loop, each promise and each coroutine. All are on the loop's thread.
  std::size_t owners_ = 1;
  /// The share of those owners together, and one for each promise whose resolvers outlive the loop.
  std::atomic<std::int64_t> shares_ = kOwnersShare;
  std::atomic<std::thread::id> thread_ = std::this_thread::get_id();
};

/// The promise state machine, apart from the type of the result.
class PromiseCore : public Link {
 public:
  enum class Status : std::uint8_t { Pending, Fulfilled, Rejected };

  explicit PromiseCore(Context& owner) : Link{this, this}, context(owner) { ++context.owners_; }
  PromiseCore(const PromiseCore&) = delete;
  PromiseCore& operator=(const PromiseCore&) = delete;

  bool pending() const { return status_ == Status::Pending; }
  bool rejected() const { return status_ == Status::Rejected; }
  bool handled() const { return handled_; }
  void mark_handled() { handled_ = true; }
  /// The rejection's exception, if its reason is one.
  virtual std::exception_ptr exception() const = 0;

  void attach(Reaction* reaction) {
    if (pending()) {
      // A ring, known by its last member, so that one pointer gives both ends.
      reaction->next =
          last_reaction_ == nullptr ? reaction : std::exchange(last_reaction_->next, reaction);
      if (std::exchange(last_reaction_, reaction) == nullptr && !has_resolvers_)
        context.waiting_.push_back(*this);
    } else {
      if (std::exchange(reported, false)) context.tracker->handled_late(*this);
      enqueue(reaction);
    }
    handled_ = true;
  }

  /// A template, so that a caller who knows the type frees the promise without a virtual call.
  template <class State>
  static void release(State& state) noexcept {
    if (--state.references_ != 0) return;
    Context& owner = state.context;
    if (state.last_reaction_ != nullptr) [[unlikely]] {
      state.free_with_reactions();
    } else {
      state.free();
    }
    owner.drop_owner();
  }

  /// All resolvers together count as one reference, which only the loop's thread gives up.
  void add_first_resolver() {
    context.move_to_this_thread();
    ++references_;
    has_resolvers_ = true;
    resolvers_.store(1, std::memory_order_relaxed);
    context.resolvable_.push_back(*this);
  }
  // These two are for any thread.
  void add_resolver() noexcept { resolvers_.fetch_add(1, std::memory_order_relaxed); }
  void drop_resolver() noexcept {
    if (resolvers_.load(std::memory_order_acquire) == 1 ||
        resolvers_.fetch_sub(1, std::memory_order_acq_rel) == 1)
      drop_last_resolver();
  }
  /// False only after the loop is gone, when nothing but resolvers is left of it.
  bool can_be_seen() const { return references_ > 0; }

  Context& context;
  /// The pair of resolving functions that may still act is the one that was made in this epoch.
  std::uint32_t epoch = 0;
  /// Free for the embedder to use.
  std::uint32_t tag = 0;
  /// Set by the loop when it reports the rejection as unhandled.
  bool reported = false;

 protected:
  ~PromiseCore() = default;

  bool has_resolvers() const { return has_resolvers_; }

  void settle(Status status) {
    status_ = status;
    if (status == Status::Rejected || context.on_settled) [[unlikely]]
      announce();
    take_reactions([this](Reaction* reaction) { enqueue(reaction); });
  }

  /// Destroys and frees the object.
  virtual void free() noexcept = 0;

 private:
  template <class>
  friend class Ref;
  friend class Context;

  void announce();
  void drop_last_resolver() noexcept;
  void forget_resolvers() noexcept;

  void enqueue(Reaction* reaction) {
    ++references_;
    reaction->source = this;
    context.microtasks.push(reaction);
  }

  template <class Take>
  void take_reactions(Take take) {
    Job* const last = std::exchange(last_reaction_, nullptr);
    if (last == nullptr) return;
    if (!has_resolvers_) unlink();
    for (Job* job = std::exchange(last->next, nullptr); job != nullptr;) {
      take(static_cast<Reaction*>(std::exchange(job, job->next)));
    }
  }

  void free_with_reactions() noexcept;

  Status status_ = Status::Pending;
  bool handled_ = false;
  bool has_resolvers_ = false;
  std::uint32_t references_ = 0;
  Job* last_reaction_ = nullptr;
  std::atomic<std::uint32_t> resolvers_ = 0;
};

}  // namespace loopcheck::detail
