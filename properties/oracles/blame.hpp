#pragma once

#include "properties/oracles/invariants.hpp"

// Names the rule behind a difference from the reference, by the tags in the reference's trace.
namespace loopcheck {

/// The index of the first event in which two traces differ, if they do.
std::optional<std::size_t> first_difference(const Trace& expected, const Trace& actual);

Violation blame_difference(const Trace& expected, const Trace& actual, std::size_t at,
                           Profile profile);

/// Whether the rule is about which promise job comes when.
bool is_about_jobs(Rule rule);

/// The rules about the cost of promise jobs count as one, since in a large program a log cannot
/// tell them apart.
bool is_same_kind(Rule first, Rule second);

/// The most particular rule on the cost of jobs among these.
Rule rule_for_jobs(const RuleSet& tags);

/// The rule that decides which of two tasks goes first, where no narrow rule does.
Rule rule_between_tasks(const Trace& trace, WorkId first, WorkId second, Profile profile);

/// The event at which the callback that is running at `at` got the empty stack.
std::size_t start_of_callback(const Trace& trace, std::size_t at);

/// Whether no task but timers ran between the script and this work.
bool follows_only_the_script(const Trace& trace, WorkId work);

/// The same for a run that has only logs, against the reference's whole trace.
std::optional<Violation> blame_logs(const Trace& expected, const Trace& actual);

}  // namespace loopcheck
