#pragma once

#include "properties/invariants.hpp"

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

/// The rule that makes the log at event `first` precede the one at event `second`.
Rule blame_log_order(const Trace& trace, std::size_t first, std::size_t second, Profile profile,
                     Entry entry);

}  // namespace loopcheck
