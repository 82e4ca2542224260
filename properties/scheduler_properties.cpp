// What has to hold of both schedulers on any generated program.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/campaign/compare.hpp"
#include "properties/kit/generators.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/programs/mutate.hpp"
#include "properties/subjects/optimized_scheduler.hpp"
#include "reference/reference.hpp"

namespace loopcheck {
namespace {

Run run_case(const TestCase& test, const SchedulerFactory& factory) {
  return run_program(compile(test.program, test.entry), test.profile, factory,
                     {.limits = kSmallLimits});
}

struct InvariantInProfile {
  Invariant invariant;
  Profile profile;
};

std::vector<InvariantInProfile> invariants_by_profile() {
  std::vector<InvariantInProfile> all;
  for (const Invariant& invariant : invariants()) {
    for (const Profile profile : kScriptProfiles) {
      if (invariant.profiles.has(profile)) all.push_back({invariant, profile});
    }
  }
  return all;
}

using Property = testing::TestWithParam<InvariantInProfile>;

TEST_P(Property, HoldsOnBothSchedulers) {
  const auto& [invariant, profile] = GetParam();
  EXPECT_TRUE(rc::check([&] {
    const TestCase test = *test_cases({.profile = profile});
    for (const auto factory : {reference::make_pinned_scheduler, make_optimized_scheduler}) {
      const loopcheck::Run run = run_case(test, factory);
      const std::optional<Violation> violation =
          invariant.check({run.trace, profile, test.entry, run.ending == Ending::Finished});
      if (violation) RC_FAIL(violation->explanation);
    }
  }));
}

INSTANTIATE_TEST_SUITE_P(Invariant, Property, testing::ValuesIn(invariants_by_profile()),
                         [](const auto& tested) {
                           return std::string(tested.param.invariant.name) + "_" +
                                  std::string(name_of(tested.param.profile));
                         });

RC_GTEST_PROP(Schedulers, ReferenceEqualsOptimized, ()) {
  const TestCase test = *test_cases({});
  const Comparison comparison = compare(test, make_optimized_scheduler);
  RC_TAG(std::string(name_of(test.profile)),
         comparison.expected.callbacks < 20 ? "under 20 callbacks" : "20 or more");
  if (comparison.violation) RC_FAIL(comparison.violation->explanation);
  RC_ASSERT(comparison.verdict == Verdict::Pass);
}

RC_GTEST_PROP(TypedApi, EqualsTheReference, ()) {
  const Comparison comparison =
      compare(*test_cases({.profile = Profile::Cpp}), make_optimized_scheduler);
  if (comparison.violation) RC_FAIL(comparison.violation->explanation);
  RC_ASSERT(comparison.verdict == Verdict::Pass);
}

RC_GTEST_PROP(Schedulers, AreDeterministic, ()) {
  const TestCase test = *test_cases({});
  for (const auto factory : {reference::make_pinned_scheduler, make_optimized_scheduler}) {
    RC_ASSERT(!first_difference(run_case(test, factory).trace, run_case(test, factory).trace));
  }
}

RC_GTEST_PROP(Programs, SurvivePrintAndParse, ()) {
  const TestCase test = *test_cases({});
  RC_ASSERT(parse(print(test.program)) == test.program);
}

RC_GTEST_PROP(Programs, EndWithoutAnErrorOfTheInterpreters, ()) {
  GeneratorOptions options;
  options.features.remove({Feature::FatalErrors});
  const Run run = run_case(*test_cases(options), reference::make_pinned_scheduler);
  RC_ASSERT(run.message.empty());
  RC_ASSERT(run.runtime_errors == 0U);
}

RC_GTEST_PROP(Mutants, AreValidAndRepeatable, (std::uint64_t seed)) {
  constexpr std::size_t kMostBytes = 4000;
  const std::string first = mutate("not a program", seed, kMostBytes, {});
  const std::string second = mutate(first, seed + 1, kMostBytes, {});
  RC_ASSERT(second == mutate(first, seed + 1, kMostBytes, {}));
  for (const std::string& mutant :
       {first, second, cross_over(first, second, seed, kMostBytes, {})}) {
    RC_ASSERT(!mutant.empty() && mutant.size() <= kMostBytes);
    RC_ASSERT(read_input(mutant).has_value());
  }
}

}  // namespace
}  // namespace loopcheck
