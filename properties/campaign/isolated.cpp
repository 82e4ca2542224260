#include "properties/campaign/isolated.hpp"

#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/programs/shrink.hpp"
#include "reference/reference.hpp"

namespace loopcheck {
namespace {

Violation as_violation(const Breakdown& breakdown) {
  return {Rule::ExactlyOnce, 0, breakdown.describe("the scheduler")};
}

Finding shrink_breakdown(const TestCase& test, const SchedulerFactory& candidate,
                         const Breakdown& breakdown, Supervision supervision) {
  supervision.is_quiet = true;
  const Run original = pinned_run(test);
  const auto recurs = [&](const TestCase& smaller, const Supervision& with) {
    return is_as_clean(pinned_run(smaller), original) &&
           breakdown_of(compile(smaller.program, smaller.entry), smaller.profile, candidate,
                        kSmallLimits, with) == breakdown;
  };
  // Each step that still hangs takes all of its patience, so only the result gets the full one.
  Supervision hasty = supervision;
  hasty.patience /= 100;
  TestCase shrunk = reparsed(test).value_or(test);
  for (const Supervision& with : {hasty, supervision}) {
    TestCase smallest = shrink(
        test, [&](const TestCase& smaller) { return recurs(smaller, with); },
        supervision.interrupted);
    if (!supervision.is_interrupted() && !recurs(smallest, supervision)) continue;
    shrunk = std::move(smallest);
    break;
  }
  Run expected = pinned_run(shrunk);
  return {std::move(shrunk), as_violation(breakdown), std::move(expected), {}};
}

}  // namespace

std::optional<Breakdown> breakdown_of(const Executable& executable, Profile profile,
                                      const SchedulerFactory& candidate, const Limits& limits,
                                      Supervision supervision) {
  const auto start = std::chrono::steady_clock::now();
  run_program(executable, profile, reference::make_pinned_scheduler, {.limits = limits});
  supervision.patience += 20 * (std::chrono::steady_clock::now() - start);
  const std::optional<Workers::News> news =
      Workers(1, supervision, [&](Workers::Link& /*link*/) {
        run_candidate(executable, profile, candidate, {.limits = limits});
      }).next();
  return news ? news->breakdown : std::nullopt;
}

Comparison compare_isolated(const Executable& executable, Profile profile,
                            const SchedulerFactory& candidate, const RunOptions& options) {
  const std::optional<Breakdown> breakdown =
      breakdown_of(executable, profile, candidate, options.limits);
  if (!breakdown) return compare(executable, profile, candidate, options);
  return {Verdict::Fail,
          as_violation(*breakdown),
          run_program(executable, profile, reference::make_pinned_scheduler, options),
          {}};
}

Finding shrink_isolated(const TestCase& test, const SchedulerFactory& candidate,
                        std::optional<Breakdown> breakdown, const Supervision& supervision) {
  if (breakdown) return shrink_breakdown(test, candidate, *breakdown, supervision);
  // One worker does all the steps, since a process for each would take ten times as long.
  Supervision quiet = supervision;
  quiet.is_quiet = true;
  const std::optional<Workers::News> news =
      Workers(1, quiet, [&](Workers::Link& link) {
        const auto announce = [&](const TestCase& smaller) {
          link.begin_step(print(smaller.program));
        };
        announce(test);
        link.send(print(shrink_failure(test, candidate, announce).test.program));
      }).next();
  TestCase last{parse(news ? news->text : print(test.program)), test.profile, test.entry};
  if (news && news->breakdown)
    return shrink_breakdown(last, candidate, *news->breakdown, supervision);
  return as_finding(std::move(last), candidate);
}

}  // namespace loopcheck
