#include <algorithm>

#include "properties/faults/catalogue.hpp"
#include "reference/node.hpp"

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

/// What the program did to resolve a promise.
enum class Resolving : std::uint8_t { ByAFunction, ByAHandler, ByFinally, ByAnAsyncReturn };

template <Resolving Victim>
struct SkipsThenableJob : EcmascriptScheduler {
  using EcmascriptScheduler::EcmascriptScheduler;
  void enqueue_thenable_job(PromiseId promise, WorkId job) override {
    if (way_of(promise, host_.work(job)) == Victim) return run_thenable_job(promise, job);
    EcmascriptScheduler::enqueue_thenable_job(promise, job);
  }
  std::optional<Resolving> way_of(PromiseId promise, const Work& job) const {
    if (std::string_view(job.api).starts_with("async function")) return Resolving::ByAnAsyncReturn;
    const std::string_view running = host_.work(job.parent).api;
    if (!is_derived(promise))
      return running == "script" ? std::optional(Resolving::ByAFunction) : std::nullopt;
    if (running == "finally") return Resolving::ByFinally;
    return running == "then" || running == "catch" ? std::optional(Resolving::ByAHandler)
                                                   : std::nullopt;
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

constexpr std::string_view kAwait = "await";
constexpr std::string_view kCombinatorInput = "combinator input";
constexpr std::string_view kYield = "yield or return";
constexpr std::string_view kForAwait = "for await";
constexpr std::string_view kTopLevelAwait = "top-level await";

template <const std::string_view& Api, int ExtraJobs, class Base = EcmascriptScheduler>
struct DelaysReactions : Base {
  using Base::Base;
  using Reaction = typename Base::Reaction;
  void enqueue_reaction_job(Reaction reaction, Completion outcome) override {
    delay(reaction, outcome, this->host_.work(reaction.handler).api == Api ? ExtraJobs : 0);
  }
  void delay(Reaction reaction, Completion outcome, int jobs) {
    if (jobs == 0) return Base::enqueue_reaction_job(reaction, outcome);
    this->enqueue_job([=, this] { delay(reaction, outcome, jobs - 1); });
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
           in<SkipsThenableJob<Resolving::ByAFunction>>(kHere)},
          {"adoption-a-job-short", ResolveThenable,
           "A promise that a handler returns is adopted without a job.", false,
           in<SkipsThenableJob<Resolving::ByAHandler>>(kHere)},
          {"finally-a-job-short", FinallyCost, "finally passes its outcome on a job early.", false,
           in<SkipsThenableJob<Resolving::ByFinally>>(kHere)},
          {"async-return-a-job-short", AsyncReturn,
           "A promise that an async function returns is adopted without a job.", false,
           in<SkipsThenableJob<Resolving::ByAnAsyncReturn>>(kHere)},
          {"await-costs-three-jobs", AwaitCost,
           "await wraps a native promise, as it did before ES2019.", false,
           in<DelaysReactions<kAwait, 2>>(kHere)},
          {"combinators-a-job-late", Combinators,
           "Promise.all and its like hear of each input a job late.", false,
           in<DelaysReactions<kCombinatorInput, 1>>(kHere)},
          {"yield-a-job-late", AsyncGenerator,
           "An async generator takes a job more for each yield.", false,
           in<DelaysReactions<kYield, 1>>(kHere)},
          {"for-await-a-job-late", ForAwait, "for await takes a job more for each step.", false,
           in<DelaysReactions<kForAwait, 1>>(kHere)},
          {"top-level-await-a-job-late", TopLevelAwait, "A module's own await takes a job more.",
           false, in<DelaysReactions<kTopLevelAwait, 1, reference::NodeScheduler>>(Profile::Node)},
          {"resolve-again-while-pending", ResolveOnce,
           "A second resolve counts if the first left the promise pending.", false,
           in<ResolvesAgainWhilePending>(kHere)},
          {"self-resolution-hangs", SelfResolution, "A promise resolved with itself stays pending.",
           false, in<IgnoresSelfResolution>(kHere)},
      });
}

}  // namespace loopcheck::injected
