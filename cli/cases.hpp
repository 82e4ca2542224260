#pragma once

#include "cli/commands.hpp"
#include "cli/outputs.hpp"

namespace loopcheck::cli {

struct CaseResult {
  TestResult result = {};
  Rule rule = Rule::ExactlyOnce;
  std::string program = {};
  /// It is not for this scheduler, and does not change the verdict.
  bool is_left_out = false;
};

/// Reports on each case in these files and folders, and returns the exit code.
int check_cases(const std::vector<std::filesystem::path>& paths, const ReportOptions& report,
                const std::function<CaseResult(const std::filesystem::path&)>& check);

}  // namespace loopcheck::cli
