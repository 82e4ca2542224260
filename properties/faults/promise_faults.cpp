#include <algorithm>

#include "properties/faults/catalogue.hpp"
#include "reference/ecmascript.hpp"

namespace loopcheck::injected {
namespace {

using reference::EcmascriptScheduler;

struct SeparateQueues : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void queue_microtask(WorkId work) override { callbacks.push_back(work); }
  void run_jobs() override {
    for (EcmascriptScheduler::run_jobs(); !callbacks.empty(); EcmascriptScheduler::run_jobs()) {
      const WorkId work = callbacks.front();
      callbacks.pop_front();
      host_.run(work);
    }
  }
  std::deque<WorkId> callbacks;
};

struct ReordersWhenGrown : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void queue_microtask(WorkId work) override {
    EcmascriptScheduler::queue_microtask(work);
    if (jobs_.size() == 65 && previous + 1 == work) std::swap(jobs_[63], jobs_[64]);
    previous = work;
  }
  WorkId previous = kNoWork;
};

struct ReversesReactions : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void settle(PromiseId promise, Completion outcome) override {
    std::ranges::reverse(promises_[promise].reactions);
    EcmascriptScheduler::settle(promise, outcome);
  }
};

struct KeepsOnlyTheLastReaction : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) override {
    promises_[promise].reactions.clear();
    EcmascriptScheduler::then(promise, handler, derived);
  }
};

struct ReactsAtOnceIfSettled : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) override {
    EcmascriptScheduler::then(promise, handler, derived);
    if (!promises_[promise].outcome || !derived) return;
    const Job job = jobs_.back();
    jobs_.pop_back();
    job();
  }
};

/// `InHandler` tells a handler's result from the argument of a resolve function.
template <Rule Origin, bool InHandler>
struct SkipsThenableJob : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void enqueue_thenable_job(PromiseId promise, WorkId job) override {
    if (host_.work(job).rule == Origin && is_derived(promise) == InHandler)
      return run_thenable_job(promise, job);
    enqueue_job([this, promise, job] { run_thenable_job(promise, job); });
  }
  void then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) override {
    if (derived) derived_promises.push_back(*derived);
    EcmascriptScheduler::then(promise, handler, derived);
  }
  bool is_derived(PromiseId promise) const {
    return std::ranges::binary_search(derived_promises, promise);
  }
  std::vector<PromiseId> derived_promises;
};

template <Rule Origin, int ExtraJobs>
struct DelaysReactions : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void enqueue_reaction_job(Reaction reaction, Completion outcome) override {
    delay(reaction, outcome, host_.work(reaction.handler).rule == Origin ? ExtraJobs : 0);
  }
  void delay(Reaction reaction, Completion outcome, int jobs) {
    if (jobs == 0) return EcmascriptScheduler::enqueue_reaction_job(reaction, outcome);
    enqueue_job([=, this] { delay(reaction, outcome, jobs - 1); });
  }
};

struct ResolvesAgainWhilePending : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  bool claim(ResolverId resolver) override {
    return EcmascriptScheduler::claim(resolver) || !promises_[resolvers_[resolver].promise].outcome;
  }
  void settle(PromiseId promise, Completion outcome) override {
    if (!promises_[promise].outcome) EcmascriptScheduler::settle(promise, outcome);
  }
};

struct IgnoresSelfResolution : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void resolve(ResolverId resolver, Value resolution) override {
    if (host_.promise_in(resolution) != resolvers_[resolver].promise)
      return EcmascriptScheduler::resolve(resolver, resolution);
    claim(resolver);
  }
};

}  // namespace

void add_promise_faults(std::vector<Fault>& all) {
  using enum Rule;
  constexpr Profile kHere = Profile::Ecmascript;
  all.insert(
      all.end(),
      {
          {"separate-microtask-queues", JobFifo,
           "queueMicrotask callbacks wait until no promise job is left.", false,
           in<SeparateQueues>(kHere)},
          {"queue-reorders-past-64", JobFifo,
           "The microtask queue swaps two entries as it grows past 64.", true,
           in<ReordersWhenGrown>(kHere)},
          {"reactions-reversed", ReactionOrder, "A promise runs its reactions newest first.", false,
           in<ReversesReactions>(kHere)},
          {"second-then-replaces-first", ExactlyOnce,
           "A pending promise keeps only its latest reaction.", false,
           in<KeepsOnlyTheLastReaction>(kHere)},
          {"settled-then-runs-at-once", RunToCompletion,
           "then on a settled promise calls its handler inside the call.", false,
           in<ReactsAtOnceIfSettled>(kHere)},
          {"thenable-called-at-once", ResolveThenable,
           "A resolve function calls the thenable's then itself.", false,
           in<SkipsThenableJob<ResolveThenable, false>>(kHere)},
          {"adoption-a-job-short", ResolveThenable,
           "A promise that a handler returns is adopted without a job.", false,
           in<SkipsThenableJob<ResolveThenable, true>>(kHere)},
          {"finally-a-job-short", FinallyCost, "finally passes its outcome on a job early.", false,
           in<SkipsThenableJob<FinallyCost, true>>(kHere)},
          {"async-return-a-job-short", AsyncReturn,
           "A promise that an async function returns is adopted without a job.", false,
           in<SkipsThenableJob<AsyncReturn, false>>(kHere)},
          {"await-costs-three-jobs", AwaitCost,
           "await wraps a native promise, as it did before ES2019.", false,
           in<DelaysReactions<AwaitCost, 2>>(kHere)},
          {"combinators-a-job-late", Combinators,
           "Promise.all and its like hear of each input a job late.", false,
           in<DelaysReactions<Combinators, 1>>(kHere)},
          {"resolve-again-while-pending", ResolveOnce,
           "A second resolve counts if the first left the promise pending.", false,
           in<ResolvesAgainWhilePending>(kHere)},
          {"self-resolution-hangs", SelfResolution, "A promise resolved with itself stays pending.",
           false, in<IgnoresSelfResolution>(kHere)},
      });
}

}  // namespace loopcheck::injected
