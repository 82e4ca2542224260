#include "reference/ecmascript.hpp"

#include <utility>

namespace loopcheck::reference {

void EcmascriptScheduler::run(WorkId script, Entry /*entry*/) {
  host_.run(script);
  run_jobs();
}

void EcmascriptScheduler::spend_on_clock_read(ClockRead read) {
  spend(kClockReadCost);
  environment_->program_read_clock(read);
}

void EcmascriptScheduler::after_callback(std::optional<WorkId> error_report) {
  if (error_report) host_.run(*error_report);
}

void EcmascriptScheduler::queue_microtask(WorkId work) {
  enqueue_job([this, work] { host_.run(work); });
}

void EcmascriptScheduler::run_oldest_job() {
  const Job job = std::move(jobs_.front());
  jobs_.pop_front();
  job();
}

void EcmascriptScheduler::run_jobs() {
  while (!jobs_.empty()) run_oldest_job();
}

// #sec-newpromisecapability
ResolverId EcmascriptScheduler::create_promise(PromiseId promise) {
  promises_.resize(promise + 1);
  return create_resolving_functions(promise);
}

// #sec-createresolvingfunctions: the two functions share one "already resolved" flag.
ResolverId EcmascriptScheduler::create_resolving_functions(PromiseId promise) {
  resolvers_.push_back({promise});
  return static_cast<ResolverId>(resolvers_.size() - 1);
}

bool EcmascriptScheduler::claim(ResolverId resolver) {
  const bool is_first = !std::exchange(resolvers_[resolver].already_resolved, true);
  if (!is_first) host_.cite(Rule::ResolveOnce);
  return is_first;
}

// #sec-promise-resolve-functions
void EcmascriptScheduler::resolve(ResolverId resolver, Value resolution) {
  // Steps 5 and 6.
  if (!claim(resolver)) return;
  const PromiseId promise = resolvers_[resolver].promise;
  if (host_.promise_in(resolution) == promise) {  // Step 7.
    host_.cite(Rule::SelfResolution);
    return settle(promise, {host_.self_resolution_error(promise), true});
  }
  const Resolution examined = host_.examine(promise, resolution);        // Steps 8 to 11.
  if (!examined.thenable_job) return settle(promise, examined.outcome);  // Steps 8, 10 and 12.
  enqueue_thenable_job(promise, *examined.thenable_job);                 // Steps 13 to 15.
}

// #sec-promise-reject-functions
void EcmascriptScheduler::reject(ResolverId resolver, Value reason) {
  if (claim(resolver)) settle(resolvers_[resolver].promise, {reason, true});
}

void EcmascriptScheduler::enqueue_thenable_job(PromiseId promise, WorkId job) {
  enqueue_job([this, promise, job] { run_thenable_job(promise, job); });
}

// #sec-newpromiseresolvethenablejob: `then` gets a fresh pair, and its throw goes to that pair.
void EcmascriptScheduler::run_thenable_job(PromiseId promise, WorkId job) {
  const ResolverId resolver = create_resolving_functions(promise);
  const Completion result = host_.run_thenable_job(job, resolver);
  if (result.threw) reject(resolver, result.value);
}

// #sec-fulfillpromise and #sec-rejectpromise
void EcmascriptScheduler::settle(PromiseId promise, Completion outcome) {
  const std::vector<Reaction> reactions = std::exchange(promises_[promise].reactions, {});
  promises_[promise].outcome = outcome;
  host_.promise_settled(promise, outcome);
  if (outcome.threw && !promises_[promise].is_handled) {
    host_.cite(Rule::RejectionTracking);
    track_rejection(promise);
  }
  // #sec-triggerpromisereactions
  for (const Reaction& reaction : reactions) enqueue_reaction_job(reaction, outcome);
}

// #sec-performpromisethen
void EcmascriptScheduler::then(PromiseId promise, WorkId handler,
                               std::optional<PromiseId> derived) {
  Reaction reaction{handler, std::nullopt};
  if (derived) reaction.capability = create_promise(*derived);
  PromiseRecord& record = promises_[promise];
  if (!record.outcome) {
    record.reactions.push_back(reaction);  // Step 9.
  } else {                                 // Steps 10 and 11.
    if (record.outcome->threw && !record.is_handled) track_handler(promise);
    enqueue_reaction_job(reaction, *record.outcome);
  }
  record.is_handled = true;  // Step 12.
}

void EcmascriptScheduler::enqueue_reaction_job(Reaction reaction, Completion outcome) {
  enqueue_job([this, reaction, outcome] { run_reaction_job(reaction, outcome); });
}

// #sec-newpromisereactionjob
void EcmascriptScheduler::run_reaction_job(Reaction reaction, Completion outcome) {
  const Completion result = host_.run_reaction(reaction.handler, outcome);
  if (!reaction.capability) return;
  if (result.threw) {
    reject(*reaction.capability, result.value);
  } else {
    resolve(*reaction.capability, result.value);
  }
}

}  // namespace loopcheck::reference
