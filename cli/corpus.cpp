#include <fmt/format.h>

#include <algorithm>

#include "cli/cases.hpp"
#include "cli/report.hpp"
#include "properties/campaign/source_file.hpp"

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
  return check_cases(paths, report, [&](const fs::path& path) {
    const LoadedProgram loaded({.file = path.string()});
    if (!loaded.directives.profile || loaded.directives.rules.empty()) {
      throw UsageError(loaded.source.annotate(
          {1, 1}, "error: a case needs a `// @profile` and a `// @rule` line; see docs/corpus.md"));
    }
    CaseResult checked{.program = loaded.source.bytes};
    checked.result =
        check_case(loaded, candidate, fault.empty() ? "optimized" : fault, checked.rule);
    return checked;
  });
}

}  // namespace loopcheck::cli
