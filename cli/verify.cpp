// The commands that run generated programs on our own schedulers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/report.hpp"
#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/faults/faults.hpp"
#include "properties/programs/suite.hpp"
#include "properties/subjects/optimized_scheduler.hpp"

namespace loopcheck::cli {
namespace {

/// The rules that generated programs of this workload ought to exercise.
std::vector<Rule> reachable_rules(const Workload& workload) {
  std::vector<Rule> reachable;
  for (const RuleInfo& info : rule_catalogue()) {
    if (std::ranges::any_of(kProfiles, [&](Profile profile) {
          const bool runs =
              profile == Profile::Cpp ? workload.has_typed_programs() : !workload.generator.profile;
          return (runs || workload.generator.profile == profile) &&
                 can_fail(info.rule, profile, workload);
        }))
      reachable.push_back(info.rule);
  }
  return reachable;
}

std::vector<std::string_view> left_out_of(Features features) {
  std::vector<std::string_view> names;
  for (const FeatureInfo& info : feature_catalogue()) {
    if (Features::usual().has(info.feature) && !features.has(info.feature))
      names.push_back(info.name);
  }
  return names;
}

std::string why_no_pass(const Workload& workload, const Totals& totals) {
  if (workload.is_interrupted()) return "interrupted";
  if (totals.programs == 0) return "no program ran";
  if (totals.callbacks == 0) return "no callback ran";
  return totals.inconclusive == 0
             ? ""
             : fmt::format("{} programs ran out of budget", totals.inconclusive);
}

/// An earlier run's program may be replaced, but not one that has been made into a case.
void require_generated(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return;
  const SourceFile file = SourceFile::read(path, kMaxSourceBytes);
  if (!file.bytes.starts_with("// Generated program ") ||
      file.bytes.find("// @rule") != std::string::npos)
    throw UsageError(file.name + ": error: gen would overwrite this file; choose another folder");
}

std::string replay_command(const Workload& workload, const std::string& fault,
                           std::uint64_t index) {
  std::string command =
      fmt::format("loopcheck verify --seed {} --programs {}", workload.seed, index + 1);
  if (workload.shard.count > 1)
    command += fmt::format(" --shard {}/{}", workload.shard.index, workload.shard.count);
  if (workload.generator.profile)
    command += fmt::format(" --profile {}", name_of(*workload.generator.profile));
  if (const auto left_out = left_out_of(workload.generator.features); !left_out.empty())
    command += fmt::format(" --without {}", fmt::join(left_out, ","));
  return command + (fault.empty() ? "" : " --inject " + fault);
}

struct Failure {
  Json json;
  TestResult result;
};

Failure report_failure(const Workload& workload, const std::string& fault,
                       const CampaignResult& result, const ReportOptions& report) {
  const TestCase& test = *result.failure;
  const std::uint64_t index = result.failure_index;
  const Finding finding =
      shrink_isolated(test, candidate_scheduler(fault), result.breakdown, workload.supervision());
  const Rule rule = finding.violation.rule;
  const std::string source = print(finding.test.program);
  const std::string replay = replay_command(workload, fault, index);
  // A scheduler that broke down left no trace.
  const std::string traces =
      finding.actual.trace.events.empty()
          ? ""
          : fmt::format("The traces, where they part:\n{}\n",
                        parting_traces(finding.expected.trace, finding.actual.trace,
                                       finding.violation.at, fault.empty() ? "optimized" : fault));

  std::string text = fmt::format(
      "FAIL {}\n{}.\n\nThe {} {}, shrunk from {} lines:\n{}\n{}Replay:  {}\n", describe_rule(rule),
      finding.violation.explanation, name_of(finding.test.profile),
      finding.test.entry == Entry::Module ? "module" : "program",
      split_lines(print(test.program)).size(), numbered_listing(source), traces, replay);
  Json json{{"rule", name_of(rule)},
            {"program", source},
            {"profile", name_of(finding.test.profile)},
            {"module", finding.test.entry == Entry::Module},
            {"index", index},
            {"explanation", finding.violation.explanation},
            {"expected", finding.expected.trace.lines()},
            {"actual", finding.actual.trace.lines()},
            {"replay", replay}};

  const std::string description = fmt::format(
      "Shrunk from generated program {} of seed {}.\nReplay: {}", index, workload.seed, replay);
  if (const auto saved = save_case(report.out, finding.test, rule, description)) {
    json["file"] = saved->string();
    text += fmt::format("Saved:   {}\nExplain: loopcheck explain {} {} --html failure.html\n",
                        saved->string(), shell_word(saved->string()),
                        fault.empty() ? "--compare" : "--inject " + fault);
  }
  return {json, {std::string(name_of(rule)), Verdict::Fail, finding.violation.explanation, text}};
}

}  // namespace

SchedulerFactory candidate_scheduler(const std::string& fault) {
  if (fault.empty()) return make_optimized_scheduler;
  const Fault* found = fault_named(fault);
  if (found == nullptr)
    throw UsageError(
        fmt::format("loopcheck: unknown fault `{}`; `loopcheck faults` lists them", fault));
  return found->factory;
}

int verify(Workload workload, const std::string& fault, const ReportOptions& report) {
  workload.is_of_the_optimized = fault.empty();
  if (workload.generator.profile == Profile::Cpp && !fault.empty())
    throw UsageError("loopcheck: the cpp profile has no injected faults");
  const SchedulerFactory candidate = candidate_scheduler(fault);
  require_safe_output("--junit", report.junit, {});
  const Stopwatch stopwatch;
  const CampaignResult result = [&] {
    ProgressLine progress;
    return run_campaign(workload, candidate, [&](const Totals& totals) {
      if (progress.is_due())
        progress.show(fmt::format("{} programs, {} callbacks, {:.1f} s", grouped(totals.programs),
                                  grouped(totals.callbacks), stopwatch.seconds()));
    });
  }();
  const double seconds = stopwatch.seconds();
  const Totals& totals = result.totals;

  Json failures = Json::array();
  TestResult outcome{fmt::format("seed {}", workload.seed)};
  if (result.failure) {
    const Failure failure = report_failure(workload, fault, result, report);
    failures.push_back(failure.json);
    outcome = failure.result;
  } else if (outcome.message = why_no_pass(workload, totals); !outcome.message.empty()) {
    outcome.verdict = Verdict::Inconclusive;
  }
  const auto finish = [&] {
    return with_junit(exit_code_of(outcome.verdict), report.junit,
                      {"loopcheck verify", {outcome}, seconds});
  };

  Json exercised = Json::object();
  for (const Rule rule : reachable_rules(workload))
    exercised[name_of(rule)] = totals.exercised[index_of(rule)];
  const std::vector<std::string_view> left_out = left_out_of(workload.generator.features);
  if (report.json) {
    print_json({{"seed", workload.seed},
                {"programs", totals.programs},
                {"callbacks", totals.callbacks},
                {"typed_programs", totals.typed_programs},
                {"seconds", seconds},
                {"inconclusive", totals.inconclusive},
                {"interrupted", workload.is_interrupted()},
                {"left_out", left_out},
                {"rules", exercised},
                {"failures", failures}});
    return finish();
  }
  if (result.failure) fmt::print("{}\n", outcome.details);
  if (workload.generator.profile)
    fmt::print("Profile:  {}\n", name_of(*workload.generator.profile));
  if (totals.typed_programs > 0)
    fmt::print("Typed API: {} more programs\n", grouped(totals.typed_programs));
  if (!left_out.empty()) fmt::print("Left out: {}\n", fmt::join(left_out, ", "));
  fmt::print("{}{}: {} programs, {} callbacks, {} of {} rules exercised, {:.1f} s, seed {}\n",
             label_of(outcome.verdict),
             outcome.verdict == Verdict::Inconclusive ? " (" + outcome.message + ")" : "",
             grouped(totals.programs), grouped(totals.callbacks),
             std::ranges::count_if(exercised, [](const Json& count) { return count != 0; }),
             exercised.size(), seconds, workload.seed);
  return finish();
}

int gen(const Workload& workload, const std::filesystem::path& out) {
  const std::uint64_t count = workload.programs.value_or(1);
  if (count > 1 && out.empty())
    throw UsageError("loopcheck: more than one program needs --out DIR");
  const Suite suite(workload.seed, workload.generator);
  for (std::uint64_t index = 0; index < count; ++index) {
    const TestCase test = suite.at(index);
    const FixedProgram* fixed = suite.fixed_at(index);
    const std::string text =
        write_case(fmt::format("Generated program {} of seed {}{}.", index, workload.seed,
                               fixed != nullptr ? ": " + fixed->name() : ""),
                   {.profile = test.profile}, print(test.program));
    if (out.empty()) {
      fmt::print("{}", text);
    } else {
      const std::filesystem::path path =
          out / fmt::format("{:06}.{}", index, test.entry == Entry::Module ? "mjs" : "js");
      require_generated(path);
      write_file(path, text);
    }
  }
  return kPass;
}

int faults(const Workload& workload, bool json) {
  Json rows = Json::array();
  std::size_t caught = 0;
  if (!json) fmt::print("{:<34}{:<32}{:>9}{:>7}\n", "fault", "caught by", "programs", "lines");
  for (const Fault& fault : loopcheck::faults()) {
    const CampaignResult result = run_campaign(workload, fault.factory);
    if (workload.is_interrupted()) break;
    Json row{{"name", fault.name},    {"caught", result.failure.has_value()},
             {"rule", nullptr},       {"programs", result.totals.programs},
             {"program", nullptr},    {"breaks", name_of(fault.rule)},
             {"rare", fault.is_rare}, {"description", fault.description}};
    std::string_view blamed = "NOT CAUGHT";
    std::string source;
    if (result.failure) {
      ++caught;
      const Finding finding =
          shrink_isolated(*result.failure, fault.factory, result.breakdown, workload.supervision());
      row["rule"] = blamed = name_of(finding.violation.rule);
      row["program"] = source = print(finding.test.program);
    }
    rows.push_back(row);
    if (!json)
      fmt::print("{:<34}{:<32}{:>9}{:>7}\n", fault.name, blamed, grouped(result.totals.programs),
                 split_lines(source).size());
  }
  if (json) {
    Json deep = Json::array();
    for (const Fault& fault : deep_faults())
      deep.push_back({{"name", fault.name}, {"description", fault.description}});
    print_json({{"seed", workload.seed}, {"faults", rows}, {"deep_faults", deep}});
  } else {
    fmt::print("\n{} of {} faults caught, seed {}\n", caught, loopcheck::faults().size(),
               workload.seed);
  }
  if (caught < rows.size()) return kFail;
  return workload.is_interrupted() ? kInconclusive : kPass;
}

}  // namespace loopcheck::cli
