#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "model/scheduler.hpp"
#include "reference/environment.hpp"

namespace loopcheck::reference {

/// Jobs and promises, with one function per algorithm of ECMA-262 (https://tc39.es/ecma262/).
/// The steps are virtual so that hosts can fill in their hooks, and so that a fault can be
/// injected by replacing one of them.
class EcmascriptScheduler : public Scheduler, public PromiseScheduler {
 public:
  EcmascriptScheduler(Host& host, std::unique_ptr<Environment> environment)
      : host_(host), environment_(std::move(environment)) {}

  void run(WorkId script, Entry entry) override;
  Micros now() const override { return environment_->now(); }
  void spend(Micros duration) override { environment_->spend(duration); }
  void spend_on_clock_read(ClockRead read) override;
  void after_callback(std::optional<WorkId> error_report) override;

  void queue_microtask(WorkId work) override;
  ResolverId create_promise(PromiseId promise) override;
  void resolve(ResolverId resolver, Value resolution) override;
  void reject(ResolverId resolver, Value reason) override;
  void then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) override;

 protected:
  using Job = std::function<void()>;

  struct Reaction {
    WorkId handler;
    std::optional<ResolverId> capability;
  };
  struct PromiseRecord {
    std::optional<Completion> outcome;
    std::vector<Reaction> reactions;
    bool is_handled = false;
  };
  struct ResolvingFunctions {
    PromiseId promise;
    bool already_resolved = false;
  };

  virtual void enqueue_job(Job job) { jobs_.push_back(std::move(job)); }
  virtual void run_oldest_job();
  virtual void run_jobs();

  ResolverId create_resolving_functions(PromiseId promise);
  /// Whether this is the first call of either function of the pair.
  virtual bool claim(ResolverId resolver);
  virtual void enqueue_thenable_job(PromiseId promise, WorkId job);
  virtual void settle(PromiseId promise, Completion outcome);
  virtual void enqueue_reaction_job(Reaction reaction, Completion outcome);
  void run_reaction_job(Reaction reaction, Completion outcome);
  void run_thenable_job(PromiseId promise, WorkId job);

  // HostPromiseRejectionTracker. Without a host, nothing is reported.
  virtual void track_rejection(PromiseId /*promise*/) {}
  virtual void track_handler(PromiseId /*promise*/) {}

  Host& host_;
  std::unique_ptr<Environment> environment_;
  std::deque<Job> jobs_;
  std::vector<PromiseRecord> promises_;
  std::vector<ResolvingFunctions> resolvers_;
};

}  // namespace loopcheck::reference
