#include "cli/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/report.hpp"

namespace loopcheck::cli {

int check_cases(const std::vector<std::filesystem::path>& paths, const ReportOptions& report,
                const std::function<CaseResult(const std::filesystem::path&)>& check) {
  const std::vector<std::filesystem::path> files = cases_in(paths);
  require_safe_output("--junit", report.junit, files);
  const Stopwatch stopwatch;
  std::vector<TestResult> results;
  Json failures = Json::array();
  Json left_out = Json::array();
  bool has_bad_input = false;
  for (const std::filesystem::path& path : files) {
    Json failure{{"file", path.string()}, {"rule", nullptr}};
    try {
      const CaseResult checked = check(path);
      if (checked.is_left_out) {
        left_out.push_back({{"file", path.string()}, {"explanation", checked.result.message}});
        continue;
      }
      const TestResult& result = results.emplace_back(checked.result);
      if (result.verdict == Verdict::Pass) continue;
      failure["rule"] = name_of(checked.rule);
      failure["program"] = checked.program;
      if (!report.json)
        fmt::print("{} {}: {}{}.\n{}\n", label_of(result.verdict), result.name,
                   describe_rule(checked.rule), result.message, result.details);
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
    return static_cast<std::size_t>(std::ranges::count(results, verdict, &TestResult::verdict));
  };
  const auto if_any = [](std::size_t number, std::string_view what) {
    return number == 0 ? "" : fmt::format(", {} {}", number, what);
  };
  if (report.json) {
    Json document{
        {"cases", results.size()}, {"passed", count(Verdict::Pass)}, {"failures", failures}};
    if (!left_out.empty()) document["left_out"] = left_out;
    print_json(document);
  } else {
    fmt::print("{} passed, {} failed{}{}\n", count(Verdict::Pass), count(Verdict::Fail),
               if_any(count(Verdict::Inconclusive), "could not be checked"),
               if_any(left_out.size(), "left out as not for this loop"));
  }
  ExitCode exit_code = count(Verdict::Inconclusive) > 0 || results.empty() ? kInconclusive : kPass;
  if (count(Verdict::Fail) > 0) exit_code = kFail;
  return with_junit(has_bad_input ? kBadInput : exit_code, report.junit,
                    {"loopcheck corpus", results, stopwatch.seconds()});
}

}  // namespace loopcheck::cli
