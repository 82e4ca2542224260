// Microtasks, promises and the reports of rejections.
#include <fmt/format.h>

#include <utility>

#include "model/run.hpp"
#include "properties/kit/bridge.hpp"

namespace loopcheck::kit {

void Bridge::take_place(WorkId job) {
  entrusted(job).place = ++places_taken_;
  entrusted(job).is_waiting = true;
  visible_jobs_.push_back(job);
}

void Bridge::run_adoption_job() {
  const Job job = std::move(adoption_jobs_.front().second);
  adoption_jobs_.pop_front();
  const std::size_t callbacks = host_.callbacks_run();
  in_adoption_ = true;
  job();
  in_adoption_ = false;
  if (host_.callbacks_run() != callbacks) lack("promises with a `then` of their own");
}

void Bridge::run_leading_adoption_jobs() {
  while (!adoption_jobs_.empty()) {
    while (!visible_jobs_.empty() && !entrusted(visible_jobs_.front()).is_waiting)
      visible_jobs_.pop_front();
    if (!visible_jobs_.empty() &&
        entrusted(visible_jobs_.front()).place < adoption_jobs_.front().first)
      return;
    run_adoption_job();
  }
}

// A job that has no place yet can only have got one from an adoption.
void Bridge::begin_job(WorkId job) {
  Entrusted& given = entrusted(job);
  while (!adoption_jobs_.empty() &&
         (given.place == 0 || adoption_jobs_.front().first < given.place))
    run_adoption_job();
  given.is_waiting = false;
  last_source_ = Source::Microtask;
}

void Bridge::queue_microtask(WorkId work) {
  need(has_.microtasks, "queue_microtask");
  take_place(work);
  call_loop([&] {
    loop_->queue_microtask([this, work] {
      called_back(work, [this, work] {
        begin_job(work);
        host_.work(work).is_thenable_job ? run_thenable_job(entrusted(work).promise, work)
                                         : host_.run(work);
      });
    });
  });
}

// A loop knows only its own promises, so any other thenable is called from a plain microtask.
void Bridge::enqueue_thenable_job(PromiseId promise, WorkId job) {
  if (in_adoption_) lack("a value that becomes a thenable");
  if (!loop_promises_[promise].adopts) {
    entrusted(job).promise = promise;
    return queue_microtask(job);
  }
  evidence_.adoption_jobs.push_back(job);
  adoption_jobs_.emplace_back(++places_taken_, [=, this] { run_thenable_job(promise, job); });
}

void Bridge::enqueue_reaction_job(Reaction reaction, Completion outcome) {
  Entrusted& given = entrusted(reaction.handler);
  if (given.is_of_an_adoption) {
    adoption_jobs_.emplace_back(++places_taken_,
                                [=, this] { run_reaction_job(reaction, outcome); });
  } else {
    given.reaction = reaction;
    given.outcome = outcome;
    take_place(reaction.handler);
  }
  if (given.is_of_an_adoption || loop_promises_[given.promise].adopts)
    evidence_.adoption_jobs.push_back(reaction.handler);
}

ResolverId Bridge::create_promise(PromiseId promise) {
  need(has_.promises, "make_promise");
  loop_promises_.resize(promise + 1);
  if (!in_adoption_) {
    call_loop([&] {
      loop_->make_promise(promise);
      if (!has_.rejections) return;
      loop_->watch(
          promise, [this, promise] { report_rejection(promise, false); },
          [this, promise] { report_rejection(promise, true); });
    });
  }
  return EcmascriptScheduler::create_promise(promise);
}

bool Bridge::repeats_to_the_loop(ResolverId resolver) const {
  return !in_adoption_ && resolvers_[resolver].already_resolved &&
         loop_promises_[resolvers_[resolver].promise].is_resolved &&
         !options_.terms.waives(Rule::ResolveOnce);
}

// The reference goes first each time, in case the loop calls a reaction at once.
void Bridge::resolve(ResolverId resolver, Value resolution) {
  const PromiseId promise = resolvers_[resolver].promise;
  const std::optional<PromiseId> source = host_.promise_in(resolution);
  const bool repeats = repeats_to_the_loop(resolver);
  const bool adopts = source && !in_adoption_ && !resolvers_[resolver].already_resolved &&
                      !(source == promise && options_.terms.waives(Rule::SelfResolution));
  if (adopts) {
    loop_promises_[promise].is_resolved = true;
    loop_promises_[promise].adopts = source != promise;
  }
  const std::uint64_t places_before = places_taken_;
  EcmascriptScheduler::resolve(resolver, resolution);
  if (adopts && source != promise && (places_taken_ == places_before || promises_[promise].outcome))
    lack("promises with a `then` of their own");
  if (!adopts && !repeats) return;
  call_loop([&] { source ? loop_->adopt(promise, *source) : loop_->settle(promise, false); });
}

void Bridge::reject(ResolverId resolver, Value reason) {
  const bool repeats = repeats_to_the_loop(resolver);
  EcmascriptScheduler::reject(resolver, reason);
  if (repeats) call_loop([&] { loop_->settle(resolvers_[resolver].promise, true); });
}

void Bridge::settle(PromiseId promise, Completion outcome) {
  EcmascriptScheduler::settle(promise, outcome);
  if (!in_adoption_ && !std::exchange(loop_promises_[promise].is_resolved, true))
    call_loop([&] { loop_->settle(promise, outcome.threw); });
}

void Bridge::then(PromiseId promise, WorkId handler, std::optional<PromiseId> derived) {
  entrusted(handler).promise = promise;
  entrusted(handler).is_of_an_adoption = in_adoption_;
  EcmascriptScheduler::then(promise, handler, derived);
  if (in_adoption_) return;
  call_loop([&] {
    loop_->then(promise, [this, handler](bool rejected) { run_loops_reaction(handler, rejected); });
  });
}

void Bridge::run_loops_reaction(WorkId handler, bool rejected) {
  called_back(handler, [&] {
    begin_job(handler);
    const Entrusted& given = entrusted(handler);
    const Work& work = host_.work(handler);
    if (given.place == 0 || given.outcome.threw != rejected) {
      fail(Rule::ReactionOrder,
           fmt::format("{} (line {}) was told that its promise is {}, but it is {}", work.api,
                       work.line, rejected ? "rejected" : "fulfilled",
                       given.place == 0 ? "pending"
                       : rejected       ? "fulfilled"
                                        : "rejected"));
    }
    run_reaction_job(given.reaction, given.outcome);
  });
}

// HTML does not count a handler that the report itself has led to.
void Bridge::track_handler(PromiseId promise) {
  LoopPromise& state = loop_promises_[promise];
  state.is_owed_a_report =
      has_.late_handlers && state.reported_in && state.reported_in < tasks_begun_;
}

void Bridge::report_rejection(PromiseId promise, bool handled) {
  called_back(kNoWork, [&] {
    run_leading_adoption_jobs();
    LoopPromise& state = loop_promises_[promise];
    const PromiseRecord& record = promises_[promise];
    // Node still reports a promise that gets its handler during a batch of reports.
    const bool in_node_batch =
        options_.terms.profile == Profile::Node && last_source_ == Source::Rejection;
    const bool is_due = handled
                            ? state.reported_in && record.is_handled && !state.is_reported_handled
                            : record.outcome && record.outcome->threw && !state.reported_in &&
                                  (!record.is_handled || in_node_batch);
    const Rule rule = options_.terms.rule_for_reports();
    if (!is_due && options_.terms.waives(rule)) return;
    if (!is_due) {
      fail(rule, handled ? "a late handler was reported twice, or where there is none"
                         : "a promise was reported as unhandled twice, or although it is not");
    }
    last_source_ = Source::Rejection;
    if (handled) {
      state.is_reported_handled = true;
      return host_.report_handled_rejection(promise);
    }
    state.reported_in = tasks_begun_;
    host_.report_unhandled_rejection(promise);
  });
}

void Bridge::require_all_reports() const {
  const Rule rule = options_.terms.rule_for_reports();
  if (!has_.rejections || options_.terms.waives(rule)) return;
  for (PromiseId promise = 0; promise < promises_.size(); ++promise) {
    const PromiseRecord& record = promises_[promise];
    const LoopPromise& state = loop_promises_[promise];
    // The promises that an adoption makes for itself are not the loop's.
    if (state.is_resolved && record.outcome && record.outcome->threw && !record.is_handled &&
        !state.reported_in)
      fail(rule, "an unhandled rejection was never reported");
    if (state.is_owed_a_report && !state.is_reported_handled)
      fail(rule, "a late handler was never reported");
  }
}

}  // namespace loopcheck::kit
