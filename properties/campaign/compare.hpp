#pragma once

#include "model/run.hpp"
#include "properties/oracles/invariants.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck {

/// Far more than a generated program needs, and little enough that a candidate that never ends,
/// or a shrink step that removed a loop's exit, is cut off quickly.
inline constexpr Limits kSmallLimits{
    .steps = 3'000'000, .jobs = 20'000, .tasks = 12'000, .memory = 64 << 20};

/// The reference's run, within those limits.
Run pinned_run(const TestCase& test, bool detailed = false);

/// A program of the cpp profile runs on the typed API, whatever the candidate.
Run run_candidate(const Executable& executable, Profile profile, const SchedulerFactory& candidate,
                  const RunOptions& options);

struct Comparison {
  Verdict verdict = Verdict::Pass;
  /// Set for a failure.
  std::optional<Violation> violation = {};
  Run expected;
  Run actual;
};

/// Runs the reference and the candidate. The candidate fails if its trace breaks an invariant or
/// differs from the reference's. Agreeing as far as a budget reached is inconclusive.
Comparison compare(const Executable& executable, Profile profile, const SchedulerFactory& candidate,
                   const RunOptions& options = {.limits = kSmallLimits});
/// Throws InputError if the program is not valid for its profile.
Comparison compare(const TestCase& test, const SchedulerFactory& candidate,
                   const RunOptions& options = {.limits = kSmallLimits});

/// A failure, shrunk.
struct Finding {
  /// Its positions are those of its printed text.
  TestCase test;
  Violation violation;
  Run expected;
  Run actual;
};

/// Shrinks a case that fails, keeping the same rule broken. A rule that was only inferred may
/// change, as what was there by coincidence is shrunk away.
/// `before_each` sees every case that is tried.
Finding shrink_failure(const TestCase& test, const SchedulerFactory& candidate,
                       const std::function<void(const TestCase&)>& before_each = {});
/// The case as it is.
Finding as_finding(TestCase test, const SchedulerFactory& candidate);

/// The text of a corpus case that expects what the reference does.
std::string as_corpus_case(const TestCase& test, Rule rule, std::string_view description);

int exit_code_of(const Run& run);

}  // namespace loopcheck
