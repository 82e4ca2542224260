#include <loopcheck/gtest.hpp>

#include "properties/kit/generators.hpp"
#include "properties/kit/trial.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/programs/suite.hpp"

namespace loopcheck::kit {
namespace {

/// The part of the loop that an area's programs use, or nothing if the loop lacks the area.
std::optional<Capabilities> part_for(Area area, const Capabilities& has) {
  const auto only_if = [&](bool is_supported, Capabilities part) {
    part.virtual_time = has.virtual_time;
    return is_supported ? std::optional(part) : std::nullopt;
  };
  switch (area) {
    case Area::Tasks: return only_if(has.tasks, {.tasks = true});
    case Area::Timers: return only_if(has.timers, {.timers = true});
    case Area::Cancelling:
      return only_if(has.cancelling, {.tasks = has.tasks, .timers = true, .cancelling = true});
    case Area::Microtasks:
      return only_if(has.microtasks,
                     {.tasks = has.tasks, .timers = has.timers, .microtasks = true});
    case Area::Promises:
      return only_if(has.promises, {.microtasks = has.microtasks, .promises = true});
    default: return only_if(has.tasks || has.timers || has.microtasks || has.promises, has);
  }
}

}  // namespace

Outcome check(const Subject& subject, Area area) {
  const std::optional<Capabilities> part = part_for(area, subject.capabilities);
  if (!part)
    return {Outcome::Status::Skipped,
            "the adapter does not have the members for this; see loopcheck/adapter.hpp"};

  const GeneratorOptions options = generator_options_for(*part);
  for (const FixedProgram& fixed : fixed_programs(options)) {
    const TestCase test = fixed.test();
    if (const Trial trial = try_on(subject, test); trial.verdict == Verdict::Fail)
      return {Outcome::Status::Failed, shrunk_trial(subject, test, trial).report};
  }

  const rc::Gen<TestCase> programs = test_cases(options);
  std::optional<Rule> broken;
  std::string report;
  const auto property = [&] {
    const Trial trial = try_on(subject, *programs);
    // Only a verdict counts towards the number of programs.
    RC_PRE(trial.verdict != Verdict::Inconclusive);
    // Once something has failed, RapidCheck is shrinking, which has to keep to the same rule.
    if (trial.verdict == Verdict::Pass || !is_same_kind(trial.rule, broken.value_or(trial.rule)))
      return;
    broken = trial.rule;
    report = trial.report;
    RC_FAIL(std::string(name_of(trial.rule)));
  };
  if (rc::check(property)) return {Outcome::Status::Passed, ""};
  return {Outcome::Status::Failed,
          (report.empty() ? "Too few programs could be judged on this loop.\n" : report) +
              "\nTo repeat it, set RC_PARAMS=seed=N, with the seed that RapidCheck printed first."};
}

}  // namespace loopcheck::kit
