#include "properties/campaign/compare.hpp"

#include "model/case_file.hpp"
#include "model/syntax/print.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/programs/shrink.hpp"
#include "properties/subjects/typed_run.hpp"
#include "reference/reference.hpp"

namespace loopcheck {
namespace {

Comparison compare_typed(const Executable& executable, const RunOptions& options) {
  Comparison result{
      Verdict::Inconclusive,
      {},
      run_program(executable, Profile::Cpp, reference::make_pinned_scheduler, options),
      {}};
  // C++ has nothing like the errors that the interpreter throws.
  if (result.expected.ending != Ending::Finished || result.expected.runtime_errors > 0)
    return result;
  result.actual = run_typed(*executable.program, options.limits);
  if (result.actual.ending == Ending::Refused) return result;
  result.violation = blame_logs(result.expected.trace, result.actual.trace);
  if (!result.violation && result.actual.ending == Ending::OverBudget)
    result.violation = {Rule::ExactlyOnce, result.expected.trace.events.size(),
                        "the loop never ended"};
  result.verdict = result.violation ? Verdict::Fail : Verdict::Pass;
  return result;
}

}  // namespace

Run run_candidate(const Executable& executable, Profile profile, const SchedulerFactory& candidate,
                  const RunOptions& options) {
  return profile == Profile::Cpp ? run_typed(*executable.program, options.limits)
                                 : run_program(executable, profile, candidate, options);
}

Run pinned_run(const TestCase& test, bool detailed) {
  return run_program(compile(test.program, test.entry), test.profile,
                     reference::make_pinned_scheduler,
                     {.limits = kSmallLimits, .detailed = detailed});
}

Comparison compare(const Executable& executable, Profile profile, const SchedulerFactory& candidate,
                   const RunOptions& options) {
  if (profile == Profile::Cpp) return compare_typed(executable, options);
  Comparison result{
      .expected = run_program(executable, profile, reference::make_pinned_scheduler, options),
      .actual = run_program(executable, profile, candidate, options)};
  // Where the traces are equal, this checks the reference's as well.
  result.violation = check_invariants(
      {result.actual.trace, profile, executable.entry, result.actual.ending == Ending::Finished});
  if (!result.violation) {
    if (const auto at = first_difference(result.expected.trace, result.actual.trace)) {
      result.violation = blame_difference(result.expected.trace, result.actual.trace, *at, profile);
    }
  }
  if (result.violation) {
    result.verdict = Verdict::Fail;
  } else if (!result.expected.ran_to_its_end()) {
    result.verdict = Verdict::Inconclusive;
  }
  return result;
}

Comparison compare(const TestCase& test, const SchedulerFactory& candidate,
                   const RunOptions& options) {
  const Executable executable = compile(test.program, test.entry);
  require_profile(executable, test.profile);
  return compare(executable, test.profile, candidate, options);
}

Finding shrink_failure(const TestCase& test, const SchedulerFactory& candidate,
                       const std::function<void(const TestCase&)>& before_each) {
  const Comparison original = compare(test, candidate);
  if (!original.violation) return as_finding(test, candidate);
  Violation blamed = *original.violation;
  // A failure that shows in the output should still show there, for a bug report's sake.
  const bool shows_in_output = original.expected.trace.logs != original.actual.trace.logs;
  TestCase shrunk = shrink(test, [&](const TestCase& smaller) {
    if (before_each) before_each(smaller);
    const Comparison result = compare(smaller, candidate);
    if (!result.violation || (result.violation->rule != blamed.rule && !blamed.is_inferred) ||
        !is_as_clean(result.expected, original.expected) ||
        (shows_in_output && result.expected.trace.logs == result.actual.trace.logs))
      return false;
    // Once a step leaves no doubt about the rule, the later ones have to keep it.
    if (blamed.is_inferred) blamed = *result.violation;
    return true;
  });
  return as_finding(std::move(shrunk), candidate);
}

Finding as_finding(TestCase test, const SchedulerFactory& candidate) {
  Comparison result = compare(test, candidate);
  return {
      std::move(test),
      result.violation.value_or(Violation{
          Rule::PinnedOrder, 0, "the scheduler failed once, and not on the same program again"}),
      std::move(result.expected), std::move(result.actual)};
}

std::string as_corpus_case(const TestCase& test, Rule rule, std::string_view description) {
  const Run run = run_program(compile(test.program, test.entry), test.profile,
                              reference::make_pinned_scheduler);
  const Directives directives{test.profile, {rule}, run.trace.lines(), exit_code_of(run)};
  return write_case(description, directives, print(test.program));
}

int exit_code_of(const Run& run) {
  if (run.ran_to_its_end()) return run.exit_code;
  return run.ending == Ending::Refused ? 2 : 3;
}

}  // namespace loopcheck
