#include "reference/search/waived_jobs.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include "reference/browser.hpp"
#include "reference/search/lenient_node.hpp"

namespace loopcheck::reference {
namespace {

/// Each frees the jobs that are tagged with it, and the first frees all.
constexpr std::array kOrdersOfJobs{Rule::JobFifo,      Rule::ReactionOrder,  Rule::ResolveThenable,
                                   Rule::AwaitCost,    Rule::AsyncReturn,    Rule::FinallyCost,
                                   Rule::Combinators,  Rule::AsyncGenerator, Rule::ForAwait,
                                   Rule::TopLevelAwait};

/// A free job may overtake any other, and be overtaken, except by a reaction to the same promise.
///
/// A free job that only passes an outcome on is run at once, and frees the reactions that it leads
/// to. That permits as much as trying each moment for it would, and no log could tell those apart.
template <class Base>
class WithFreeJobs : public Base {
 public:
  using Base::Base;

  void queue_microtask(WorkId work) override {
    waiting_.push_back({kNoWork, waives(Rule::JobFifo), false});
    Base::queue_microtask(work);
  }

  void then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) override {
    reactions_[handler] = {promise, in_inert_job_};
    Base::then(promise, handler, derived);
  }

  // Promises/A+, note 3.6, lets a circle of adoptions be rejected. ECMA-262 leaves it pending.
  void resolve(ResolverId resolver, Value resolution) override {
    const auto [promise, is_resolved] = this->resolvers_[resolver];
    const std::optional<PromiseId> source = this->host_.promise_in(resolution);
    if (waives(Rule::ResolveThenable) && !is_resolved && source && *source != promise) {
      if (last_adopted_by(*source) != promise) {
        adopted_by_.emplace(promise, *source);
      } else {
        this->host_.cite(Rule::ResolveThenable);
        if (choose(Rule::ResolveThenable, 2) == 1)
          return this->reject(resolver, this->host_.self_resolution_error(promise));
      }
    }
    Base::resolve(resolver, resolution);
  }

 protected:
  using Job = Base::Job;
  using Reaction = Base::Reaction;

  // Such as the job of mutation observers, which nothing has announced.
  void enqueue_job(Job job) override {
    Base::enqueue_job(std::move(job));
    if (waiting_.size() < this->jobs_.size())
      waiting_.push_back({kNoWork, waives(Rule::JobFifo), false});
  }

  void enqueue_thenable_job(PromiseId promise, WorkId job) override {
    const bool is_native = this->host_.only_passes_on(job, false);
    const bool is_open = waives(Rule::ResolveThenable);
    // Promises/A+ lets a thenable be called at once.
    if (is_open && !is_native && choose(Rule::ResolveThenable, 2) == 1)
      return this->run_thenable_job(promise, job);
    const bool is_free = is_open || is_freed_by_its_rule(job);
    waiting_.push_back({kNoWork, is_free, is_free && is_native});
    Base::enqueue_thenable_job(promise, job);
  }

  void settle(PromiseId promise, Completion outcome) override {
    if (in_inert_job_) settled_freely_.insert(promise);
    Base::settle(promise, outcome);
  }

  void enqueue_reaction_job(Reaction reaction, Completion outcome) override {
    const auto [promise, is_of_an_adoption] = reactions_.at(reaction.handler);
    const bool is_free = is_of_an_adoption || settled_freely_.contains(promise) ||
                         is_freed_by_its_rule(reaction.handler);
    const bool is_inert = is_free && (is_of_an_adoption ||
                                      this->host_.only_passes_on(reaction.handler, outcome.threw));
    waiting_.push_back({promise, is_free, is_inert});
    Base::enqueue_reaction_job(reaction, outcome);
  }

  void run_oldest_job() override {
    const std::size_t index = next_job();
    const Waiting job = waiting_[index];
    waiting_.erase(waiting_.begin() + index);
    std::rotate(this->jobs_.begin(), this->jobs_.begin() + index, this->jobs_.begin() + index + 1);
    const bool was_inert = std::exchange(in_inert_job_, job.is_inert);
    Base::run_oldest_job();
    in_inert_job_ = was_inert;
  }

  /// To be asked only while a task could go next, or go on.
  bool chooses_to_put_off_jobs() {
    const Waivers& waivers = this->environment_->waivers();
    const Moment moment(this->host_.last_work(), this->host_.callbacks_run(), waiting_.size());
    // A task's checkpoint is begun more than once, and one choice does for all.
    if (put_off_at_ == moment) return true;
    const bool is_open =
        waivers.puts_off_jobs()
            ? std::ranges::none_of(waiting_, &Waiting::is_inert)
            : waivers.is_synchronous(this->host_.work(this->host_.last_work()).source);
    if (!is_open || choose(Rule::SourceChoice, 2) == 0) return false;
    put_off_at_ = moment;
    return true;
  }

  std::size_t choose(Rule rule, std::size_t count) {
    const std::size_t choice = this->environment_->choose(rule, count);
    if constexpr (std::is_base_of_v<StrictNodeScheduler, Base>) this->remember(choice);
    return choice;
  }

 private:
  /// The last work, and how many callbacks have run and jobs wait.
  using Moment = std::tuple<WorkId, std::size_t, std::size_t>;

  struct Waiting {
    /// For a reaction.
    PromiseId promise;
    bool is_free;
    bool is_inert;
  };

  bool waives(Rule rule) const { return this->environment_->waivers().has(rule); }
  bool is_freed_by_its_rule(WorkId job) const {
    return waives(Rule::JobFifo) || waives(this->host_.work(job).rule);
  }

  PromiseId last_adopted_by(PromiseId promise) const {
    while (adopted_by_.contains(promise)) promise = adopted_by_.at(promise);
    return promise;
  }

  std::size_t next_job() {
    std::vector<std::size_t> permitted;
    std::set<PromiseId> promises;
    bool follows_a_bound_job = false;
    for (std::size_t index = 0; index < waiting_.size(); ++index) {
      const Waiting& job = waiting_[index];
      if (job.is_inert) return index;
      const bool waits_for_a_sibling = job.promise != kNoWork && !waives(Rule::ReactionOrder) &&
                                       !promises.insert(job.promise).second;
      if (!waits_for_a_sibling && (job.is_free || !follows_a_bound_job)) permitted.push_back(index);
      follows_a_bound_job |= !job.is_free;
    }
    return permitted[choose(Rule::SourceChoice, permitted.size())];
  }

  /// In step with the queue of jobs.
  std::deque<Waiting> waiting_;
  std::map<WorkId, std::pair<PromiseId, bool>> reactions_;
  std::set<PromiseId> settled_freely_;
  /// What each promise was resolved with. It has no circles.
  std::map<PromiseId, PromiseId> adopted_by_;
  bool in_inert_job_ = false;
  std::optional<Moment> put_off_at_;
};

template <class Base>
class WithLateCheckpoints final : public WithFreeJobs<Base> {
 public:
  using WithFreeJobs<Base>::WithFreeJobs;

  void after_callback(std::optional<WorkId> error_report) override {
    const bool was_in_a_task = std::exchange(is_in_a_task_, true);
    Base::after_callback(error_report);
    is_in_a_task_ = was_in_a_task;
  }

 private:
  void run_jobs() override {
    while (!this->jobs_.empty() &&
           !((is_in_a_task_ || this->has_tasks()) && this->chooses_to_put_off_jobs()))
      this->run_oldest_job();
  }

  bool run_next_step() override {
    if (Base::run_next_step()) return true;
    if (this->jobs_.empty()) return false;
    this->perform_microtask_checkpoint();
    return true;
  }

  /// It may have more to do, such as another listener to call.
  bool is_in_a_task_ = false;
};

class NodeWithLateDrains final : public WithFreeJobs<LenientNodeScheduler> {
 public:
  using WithFreeJobs::WithFreeJobs;

 private:
  bool puts_off_the_drain() override { return chooses_to_put_off_jobs(); }
  bool takes_a_microtask(bool by_the_rule) override {
    const bool is_open =
        !ticks_.empty() && !jobs_.empty() && environment_->waivers().has(Rule::Drain);
    return by_the_rule != (is_open && choose(Rule::Drain, 2) == 1);
  }
  // A library may run its jobs from an immediate of its own, whose immediates wait a turn.
  bool may_be_of_a_later_turn(WorkId immediate) const override {
    return environment_->waivers().puts_off_jobs() && immediate != kNoWork &&
           host_.work(host_.work(immediate).parent).source == Source::Microtask;
  }
};

}  // namespace

bool loosens_jobs(const Waivers& waivers) {
  return waivers.synchronous.any() || waivers.puts_off_jobs() ||
         std::ranges::any_of(kOrdersOfJobs, [&](Rule rule) { return waivers.has(rule); });
}

std::unique_ptr<Scheduler> make_waiving_scheduler(Host& host, Profile profile,
                                                  std::unique_ptr<Environment> environment) {
  switch (profile) {
    case Profile::Node: return std::make_unique<NodeWithLateDrains>(host, std::move(environment));
    case Profile::Browser:
      return std::make_unique<WithLateCheckpoints<BrowserScheduler>>(host, std::move(environment));
    default:
      return std::make_unique<WithLateCheckpoints<CoreScheduler>>(host, std::move(environment));
  }
}

bool is_opened_by_its_waiver(Rule rule) {
  constexpr std::array kOthers{Rule::MicrotasksBeforeMacrotasks,
                               Rule::Drain,
                               Rule::SourceFifo,
                               Rule::TimerPair,
                               Rule::ListFifo,
                               Rule::NodeTimerPair,
                               Rule::IdleFifo};
  return std::ranges::count(kOrdersOfJobs, rule) + std::ranges::count(kOthers, rule) > 0;
}

}  // namespace loopcheck::reference
