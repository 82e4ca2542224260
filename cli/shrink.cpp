#include "properties/programs/shrink.hpp"

#include <fmt/format.h>

#include "cli/conform_report.hpp"
#include "cli/report.hpp"
#include "engines/failing_command.hpp"
#include "engines/reducer.hpp"
#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/campaign/source_file.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

struct Shrunk {
  TestCase test;
  Rule rule;
  std::string description;
};

/// Nothing if the command succeeds on the program as it is.
std::optional<Shrunk> shrink_for_command(const TestCase& test, const std::string& text,
                                         const Workload& workload) {
  FailingCommand command(command_from("--command", text), workload.timeout, workload.interrupted);
  const auto waits_of = [](const Run& run) {
    return std::min<std::chrono::microseconds>(
        std::chrono::microseconds(run.ran_to_its_end() ? run.trace.events.back().time : 0),
        std::chrono::minutes(1));
  };
  const Run whole = pinned_run(test);
  const auto on_nothing = command.run({parse(""), test.profile, test.entry}, {});
  const auto failure = command.run(test, waits_of(whole));
  if (!failure) return std::nullopt;
  if (failure == on_nothing) {
    throw UsageError(fmt::format(
        "loopcheck: the command {} on an empty program too, so this one is not the cause{}",
        failure->status ? "fails in the same way" : "runs past the time limit",
        command.errors().empty() ? "" : ". Its stderr ends:\n" + printable(command.errors())));
  }

  TestCase smallest = test;
  try {
    loopcheck::shrink(
        test,
        [&](const TestCase& smaller) {
          // An error or an endless loop that the program did not have is another failure.
          const Run run = pinned_run(smaller);
          if (!is_as_clean(run, whole) || command.run(smaller, waits_of(run)) != failure)
            return false;
          smallest = smaller;
          return true;
        },
        workload.interrupted);
  } catch (const Interrupted&) {
    // The smallest so far is still worth having.
    return Shrunk{smallest, Rule::ExactlyOnce,
                  "Partly shrunk from a program that fails this command: " + printable(text)};
  }
  return Shrunk{smallest, Rule::ExactlyOnce,
                "Shrunk from a program that fails this command: " + printable(text)};
}

std::optional<Shrunk> shrink_for_scheduler(const LoadedProgram& loaded, const TestCase& test,
                                           const SchedulerFactory& candidate,
                                           const Supervision& supervision) {
  const std::optional<Breakdown> breakdown =
      breakdown_of(loaded.executable, loaded.profile, candidate, kSmallLimits, supervision);
  if (supervision.is_interrupted()) throw Interrupted{};
  if (!breakdown && !compare(test, candidate).violation) return std::nullopt;
  Finding finding = shrink_isolated(test, candidate, breakdown, supervision);
  return Shrunk{std::move(finding.test), finding.violation.rule,
                "Shrunk from a program that broke this rule."};
}

int show_and_save(const std::optional<Shrunk>& shrunk, const LoadedProgram& loaded,
                  const Workload& workload, const std::filesystem::path& out) {
  if (!shrunk)
    throw UsageError(loaded.source.name +
                     ": error: the program does not fail, so there is nothing to shrink");
  // The program may crash this process too, so it is shown before it is run here.
  fmt::print("{}", print(shrunk->test.program));
  std::fflush(stdout);
  const auto saved = save_case(out, shrunk->test, shrunk->rule, shrunk->description);
  if (!saved) return kBadInput;
  fmt::print(stderr, "Saved: {}\n", saved->string());
  return workload.is_interrupted() ? kInconclusive : kPass;
}

}  // namespace

int shrink(const ProgramOptions& program, const std::string& fault, const std::string& command,
           const Workload& workload, const std::filesystem::path& out) {
  const LoadedProgram loaded(program);
  const SchedulerFactory candidate = candidate_scheduler(fault);
  const TestCase test{loaded.program, loaded.profile, loaded.executable.entry};
  std::optional<Shrunk> shrunk;
  try {
    shrunk = command.empty() ? shrink_for_scheduler(loaded, test, candidate, workload.supervision())
                             : shrink_for_command(test, command, workload);
  } catch (const Interrupted&) {
    fmt::print(stderr, "loopcheck: interrupted before the program had failed\n");
    return kInconclusive;
  }
  return show_and_save(shrunk, loaded, workload, out);
}

int shrink_on_engine(const ProgramOptions& program, const EngineOptions& options,
                     const Workload& workload, const std::filesystem::path& out) {
  const LoadedProgram loaded(program);
  std::optional<Shrunk> shrunk;
  try {
    const Engine engine = engine_for(options, program.profile, workload);
    loaded.source.checked([&] { require_profile(loaded.executable, engine.profile); });
    const TestCase test{loaded.program, engine.profile, loaded.executable.entry};
    if (const auto reason = why_it_cannot_run(test.program, pinned_run(test), engine))
      throw UsageError(loaded.source.name + ": error: " + printable(*reason));
    Reducer reducer(engine, options.strict, std::chrono::hours(24));
    const auto any = [](const Signature& /*failure*/) { return true; };
    std::optional<Sighting> failure = reducer.reproduce({}, test, Reducer::kTries, any);
    if (failure) failure = reducer.reduce(*failure, any).value_or(*failure);
    if (failure)
      shrunk = {failure->test, failure->assessment.signature.rule,
                "Shrunk on " + printable(engine.version) + "."};
  } catch (const Interrupted&) {
    fmt::print(stderr, "loopcheck: interrupted\n");
    return kInconclusive;
  }
  return show_and_save(shrunk, loaded, workload, out);
}

}  // namespace loopcheck::cli
