#pragma once

#include <vector>

#include "properties/faults/faults.hpp"
#include "reference/reference.hpp"

// What the files of faults share.
namespace loopcheck::injected {

/// Uses the faulty scheduler for one profile, and the reference for the others.
template <class Faulty>
SchedulerFactory in(Profile faulty_profile) {
  return [faulty_profile](Host& host, Profile profile) -> std::unique_ptr<Scheduler> {
    if (profile != faulty_profile) return reference::make_pinned_scheduler(host, profile);
    return std::make_unique<Faulty>(host, std::make_unique<reference::Environment>());
  };
}

/// The reference, taking the other way wherever it could depart from this rule.
SchedulerFactory departing_from(Rule rule);

void add_promise_faults(std::vector<Fault>& all);
void add_task_faults(std::vector<Fault>& all);
void add_browser_faults(std::vector<Fault>& all);
void add_node_faults(std::vector<Fault>& all);
void add_deep_faults(std::vector<Fault>& all);

}  // namespace loopcheck::injected
