#pragma once

#include "properties/campaign/compare.hpp"
#include "properties/campaign/workers.hpp"

// Comparing and shrinking, for a candidate that may crash or hang.
namespace loopcheck {

/// Runs the candidate in a process of its own. It gets the supervision's patience on top of twenty
/// times what the reference takes. Nothing if it ends, or after an interrupt.
std::optional<Breakdown> breakdown_of(const Executable& executable, Profile profile,
                                      const SchedulerFactory& candidate, const Limits& limits,
                                      Supervision supervision = {});

/// As compare. A breakdown is a violation, and leaves the candidate's run empty.
Comparison compare_isolated(const Executable& executable, Profile profile,
                            const SchedulerFactory& candidate, const RunOptions& options);

/// As shrink_failure, for a case that fails or that `breakdown` has happened on. An interrupt ends
/// the shrinking, and still gives a finding.
Finding shrink_isolated(const TestCase& test, const SchedulerFactory& candidate,
                        std::optional<Breakdown> breakdown, const Supervision& supervision = {});

}  // namespace loopcheck
