#include "properties/oracles/contract.hpp"

#include <algorithm>

#include "properties/oracles/blame.hpp"

namespace loopcheck {
namespace {

/// Whether the loop ended with jobs at the head of its queue, as against losing one on the way.
bool ends_with_jobs_waiting(const Observation& seen) {
  bool waits = false;
  for (const Event& event : seen.trace.events) {
    if (event.kind != EventKind::Enqueue || seen.work(event.work).source != Source::Microtask)
      continue;
    if (waits && seen.ever_runs(event.work)) return false;
    waits = !seen.ever_runs(event.work);
  }
  return waits;
}

/// The invariants name rules as they apply to a JavaScript engine. What `await` or `finally` costs
/// is not up to a C++ loop, which only queues what it is given.
Rule rule_for_a_loop(const Violation& found, const Observation& seen, const Terms& terms) {
  if (is_about_jobs(found.rule) && found.rule != Rule::ReactionOrder) return Rule::JobFifo;
  if (found.at == seen.trace.events.size())
    return ends_with_jobs_waiting(seen) ? terms.rule_for_checkpoints() : found.rule;
  const bool is_a_report = seen.work(seen.trace.events[found.at].work).source == Source::Rejection;
  return is_a_report ? terms.rule_for_reports() : found.rule;
}

}  // namespace

std::vector<Violation> check_terms(const ObservedLoop& loop, const Terms& terms) {
  Observation seen(loop.trace, terms.profile, Entry::Script, loop.finished);
  seen.frame_period = 0;
  seen.waived = terms.waived;
  // A loop sees an event as one callback, however many listeners it has.
  seen.waived.set(index_of(Rule::ListenerCheckpoint));

  const auto without_adoption = [&](const Invariant& invariant) {
    Observation lenient = seen;
    for (const WorkId job : loop.adoption_jobs) lenient.pass_over(job);
    return invariant.check(lenient);
  };
  // With jobs put off, nothing shows when those of an adoption ran.
  const bool adoption_is_open =
      terms.waives(Rule::ResolveThenable) || terms.waives(terms.rule_for_checkpoints());

  std::vector<Violation> all;
  const auto add = [&](const Violation& violation) {
    if (!terms.waives(violation.rule))
      all.insert(std::ranges::upper_bound(all, violation.at, {}, &Violation::at), violation);
  };
  for (const Invariant& invariant : invariants()) {
    if (!invariant.binds_any_loop.has(terms.profile)) continue;
    std::optional<Violation> found = invariant.check(seen);
    if (!found) continue;
    const bool may_be_adoption = !loop.adoption_jobs.empty() && found->rule != Rule::ExactlyOnce &&
                                 (adoption_is_open || is_about_jobs(found->rule));
    if (std::optional<Violation> other = may_be_adoption ? without_adoption(invariant) : found) {
      other->rule = rule_for_a_loop(*other, seen, terms);
      // Jobs that may be put off may still not be left for good.
      if (other->at == loop.trace.events.size() && terms.waives(other->rule))
        other->rule = found->rule;
      add(*other);
    } else if (!adoption_is_open && !terms.waives(Rule::JobFifo)) {
      add({Rule::ResolveThenable, found->at, found->explanation});
    }
  }
  if (std::optional<Violation> mistimed = check_timing(seen, loop.language, terms)) add(*mistimed);
  return all;
}

}  // namespace loopcheck
