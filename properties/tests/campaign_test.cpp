#include "properties/campaign/campaign.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/faults/faults.hpp"
#include "properties/programs/suite.hpp"
#include "properties/subjects/optimized_scheduler.hpp"

namespace loopcheck {
namespace {

TEST(Campaign, IsTheSameForAnyNumberOfJobsAndShardsAddUp) {
  const Totals whole = run_campaign({.seed = 5, .programs = 500}, make_optimized_scheduler).totals;
  EXPECT_EQ(whole.programs, 500);
  EXPECT_TRUE(
      run_campaign({.seed = 5, .programs = 500, .jobs = 3}, make_optimized_scheduler).totals ==
      whole);
  Totals sum;
  for (std::uint64_t shard = 0; shard < 3; ++shard) {
    sum += run_campaign({.seed = 5, .programs = 500, .shard = {shard, 3}, .jobs = 2},
                        make_optimized_scheduler)
               .totals;
  }
  EXPECT_TRUE(sum == whole);
}

TEST(Campaign, StopsAtTheSameFailureForAnyNumberOfJobs) {
  const SchedulerFactory& faulty = fault_named("throw-stops-interval")->factory;
  const CampaignResult alone = run_campaign({.seed = 1, .programs = 20'000}, faulty);
  const CampaignResult together = run_campaign({.seed = 1, .programs = 20'000, .jobs = 4}, faulty);
  EXPECT_TRUE(alone.failure.has_value());
  EXPECT_EQ(alone.failure_index, together.failure_index);
  EXPECT_TRUE(alone.totals == together.totals);
}

// Far fewer programs than a default run of verify has.
TEST(Campaign, PassesAndExercisesEveryRule) {
  const Workload workload{.seed = 1, .programs = 8000, .is_of_the_optimized = true};
  const CampaignResult result = run_campaign(workload, make_optimized_scheduler);
  EXPECT_FALSE(result.failure.has_value());
  EXPECT_EQ(result.totals.inconclusive, 0);
  EXPECT_GE(result.totals.callbacks, 20 * result.totals.programs);
  for (const RuleInfo& info : rule_catalogue()) {
    if (std::ranges::none_of(
            kProfiles, [&](Profile profile) { return can_fail(info.rule, profile, workload); }))
      continue;
    EXPECT_GT(result.totals.exercised[index_of(info.rule)], 0) << info.id;
  }
}

// The release and sanitize presets use different compilers, and both have to arrive at this.
// It changes whenever the generator does.
TEST(Generator, GivesTheSameProgramsOnEveryCompiler) {
  std::uint64_t digest = 0;
  for (std::uint64_t index = 0; index < 500; ++index) {
    for (const char character : print(generate(1, index).program))
      digest = digest * 31 + static_cast<unsigned char>(character);
  }
  EXPECT_EQ(digest, 8133876484479469779U);
}

TEST(FixedPrograms, EndByThemselvesAndHaveAnOutputThatEnginesShare) {
  GeneratorOptions options;
  options.features.add(Features::recent());
  for (const FixedProgram& fixed : fixed_programs(options)) {
    const Comparison result = compare(fixed.test(), make_optimized_scheduler);
    EXPECT_EQ(result.verdict, Verdict::Pass) << fixed.name() << ": " << result.expected.message;
    EXPECT_EQ(result.expected.why_inexact, "") << fixed.name();
    EXPECT_EQ(result.expected.runtime_errors, 0) << fixed.name();
    EXPECT_FALSE(result.expected.logs_an_object) << fixed.name();
  }
}

TEST(DeepFaults, ShowInAProgramWithTheirHistory) {
  const std::map<std::string_view, std::pair<Profile, std::string_view>> witnesses{
      {"lost-after-ref-changes",
       {Profile::Node, "setTimeout(() => {}, 1).unref().refresh().ref().refresh();"}},
      {"fourth-revival-ignored",
       {Profile::Node,
        "let n = 0; const t = setTimeout(() => n++ < 4 && setImmediate(() => t.refresh()), 1);"}},
      {"clear-fails-after-each-kind",
       {Profile::Core, R"(const clear = () => clearTimeout(setTimeout(() => {}, 9));
          queueMicrotask(clear); setImmediate(clear); setTimeout(clear, 2); setTimeout(clear, 3);)"}},
      {"frame-lost-after-cancels", {Profile::Browser, R"(let n = 0;
          const frame = () => {
            cancelAnimationFrame(requestAnimationFrame(frame));
            if (++n < 4) requestAnimationFrame(frame);
          };
          requestAnimationFrame(frame);)"}},
      {"messages-lost-after-late-starts", {Profile::Browser, R"(for (let n = 0; n < 5; n++) {
            const { port1, port2 } = new MessageChannel();
            port2.postMessage(n);
            port1.onmessage = () => {};
          })"}}};
  for (const Fault& fault : deep_faults()) {
    const auto& [profile, source] = witnesses.at(fault.name);
    const TestCase test{parse(source), profile};
    EXPECT_EQ(compare(test, fault.factory).verdict, Verdict::Fail) << fault.name;
    EXPECT_EQ(compare(test, make_optimized_scheduler).verdict, Verdict::Pass) << fault.name;
  }
}

using InjectedFault = testing::TestWithParam<Fault>;

TEST_P(InjectedFault, IsCaughtAndBlamedOnItsRule) {
  const Fault& fault = GetParam();
  for (std::uint64_t seed = 1; seed <= LOOPCHECK_FAULT_SEEDS; ++seed) {
    Workload workload{.seed = seed, .programs = 20'000};
    if (fault.name == "scheduler-hangs") workload.timeout = std::chrono::milliseconds(300);
    const CampaignResult result = run_campaign(workload, fault.factory);
    if (!result.failure) FAIL() << "not caught with seed " << seed;
    const Finding finding =
        shrink_isolated(*result.failure, fault.factory, result.breakdown, workload.supervision());
    const std::string source = print(finding.test.program);
    EXPECT_EQ(name_of(finding.violation.rule), name_of(fault.rule)) << "seed " << seed << '\n'
                                                                    << source;
    EXPECT_TRUE(fault.is_rare || std::ranges::count(source, '\n') <= 20) << "seed " << seed << '\n'
                                                                         << source;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, InjectedFault, testing::ValuesIn(faults().begin(), faults().end()),
                         [](const auto& tested) {
                           std::string name(tested.param.name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace loopcheck
