#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/files.hpp"
#include "cli/report.hpp"

namespace loopcheck::cli {
namespace {

namespace fs = std::filesystem;

/// The build tree has the same layout as an installed one.
fs::path shipped_corpus() {
  return (fs::read_symlink("/proc/self/exe").parent_path() / LOOPCHECK_CORPUS_FROM_BIN)
      .lexically_normal();
}

std::string describe_mismatch(const std::vector<std::string>& expected,
                              const std::vector<std::string>& actual) {
  const auto [wanted, got] = std::ranges::mismatch(expected, actual);
  const auto show = [](auto line, auto end) {
    return line == end ? "the end of the output" : "`" + printable(*line) + "`";
  };
  return fmt::format("at line {} of the output, expected {}, but got {}",
                     wanted - expected.begin() + 1, show(wanted, expected.end()),
                     show(got, actual.end()));
}

TestResult check_case(const LoadedProgram& loaded, const SchedulerFactory& candidate,
                      std::string_view candidate_name, Rule& rule) {
  const Directives& directives = loaded.directives;
  const auto fixed = std::ranges::find(directives.rules, Force::Must,
                                       [](Rule named) { return info_of(named).force; });
  rule = fixed == directives.rules.end() ? Rule::PinnedOrder : *fixed;
  const Comparison comparison = compare_isolated(loaded.executable, loaded.profile, candidate, {});
  loaded.require_supported(comparison.expected);
  loaded.require_supported(comparison.actual);
  TestResult result{loaded.source.name, Verdict::Fail};
  const Run& run = comparison.expected;
  if (comparison.violation) {
    rule = comparison.violation->rule;
    result.message = printable(comparison.violation->explanation);
    result.details = parting_traces(run.trace, comparison.actual.trace, comparison.violation->at,
                                    candidate_name);
  } else if (run.ending == Ending::OverBudget && directives.exit_code != kInconclusive) {
    result.verdict = Verdict::Inconclusive;
    result.message = run.message;
  } else if (comparison.verdict == Verdict::Inconclusive && run.ran_to_its_end()) {
    result.verdict = Verdict::Inconclusive;
    result.message = "the program has an error that C++ has no counterpart for";
  } else if (run.trace.lines() != directives.expected) {
    result.message =
        "on both schedulers, " + describe_mismatch(directives.expected, run.trace.lines());
  } else if (exit_code_of(run) != directives.exit_code) {
    result.message = fmt::format("expected exit code {}, but got {}. {}", directives.exit_code,
                                 exit_code_of(run), printable(run.message));
  } else {
    result.verdict = Verdict::Pass;
  }
  return result;
}

}  // namespace

int corpus(std::vector<fs::path> paths, const std::string& fault, const ReportOptions& report) {
  const SchedulerFactory candidate = candidate_scheduler(fault);
  if (paths.empty()) paths.push_back(shipped_corpus());
  paths = cases_in(paths);
  require_safe_output("--junit", report.junit, paths);
  const Stopwatch stopwatch;
  std::vector<TestResult> results;
  Json failures = Json::array();
  bool has_bad_input = false;
  for (const fs::path& path : paths) {
    Json failure{{"file", path.string()}, {"rule", nullptr}};
    try {
      const LoadedProgram loaded({.file = path.string()});
      if (!loaded.directives.profile || loaded.directives.rules.empty()) {
        throw UsageError(loaded.source.annotate(
            {1, 1},
            "error: a case needs a `// @profile` and a `// @rule` line; see docs/corpus.md"));
      }
      Rule rule{};
      results.push_back(check_case(loaded, candidate, fault.empty() ? "optimized" : fault, rule));
      const TestResult& result = results.back();
      if (result.verdict == Verdict::Pass) continue;
      failure["rule"] = name_of(rule);
      failure["program"] = loaded.source.bytes;
      if (!report.json)
        fmt::print("{} {}: {}{}.\n{}\n", label_of(result.verdict), result.name, describe_rule(rule),
                   result.message, result.details);
    } catch (const UsageError& error) {
      // One bad file hides nothing about the others.
      fmt::print(stderr, "{}\n", error.what());
      has_bad_input = true;
      results.push_back({path.string(), Verdict::Inconclusive, error.what()});
    }
    failure["explanation"] = results.back().message;
    failures.push_back(failure);
  }

  const auto count = [&](Verdict verdict) {
    return std::ranges::count(results, verdict, &TestResult::verdict);
  };
  if (report.json) {
    print_json(
        {{"cases", results.size()}, {"passed", count(Verdict::Pass)}, {"failures", failures}});
  } else {
    fmt::print("{} passed, {} failed{}\n", count(Verdict::Pass), count(Verdict::Fail),
               count(Verdict::Inconclusive) == 0
                   ? ""
                   : fmt::format(", {} could not be checked", count(Verdict::Inconclusive)));
  }
  ExitCode exit_code = count(Verdict::Inconclusive) > 0 ? kInconclusive : kPass;
  if (count(Verdict::Fail) > 0) exit_code = kFail;
  return with_junit(has_bad_input ? kBadInput : exit_code, report.junit,
                    {"loopcheck corpus", results, stopwatch.seconds()});
}

}  // namespace loopcheck::cli
