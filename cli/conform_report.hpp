#pragma once

#include "cli/baseline.hpp"

namespace loopcheck::cli {

/// Throws UsageError or EngineError.
engines::Engine engine_for(const EngineOptions& options, std::optional<Profile> profile,
                           const Workload& workload);

/// A run of conform, from what was asked to what came of it.
struct ConformRun {
  const EngineOptions& request;
  const BaselineFile& baseline;
  engines::Engine engine;
  engines::ConformOptions options;
  /// Stored cases in a folder that are not for this engine, and files that could not be run. Each
  /// has its reason.
  std::vector<std::string> left_out_cases = {};
  std::vector<std::string> skipped = {};
  engines::ConformResult result = {};
  double seconds = 0;
};

struct ConformReport {
  Verdict verdict = Verdict::Pass;
  /// Why the run as a whole is no pass, whatever its programs did.
  std::vector<std::string> doubts;
  Json json;
  std::string text;
  /// What was judged, and what was not.
  std::string scope;
  std::vector<TestResult> tests;
  /// In Markdown, one for each finding.
  std::vector<std::string> bug_reports;
};

/// Also saves the reproducers.
ConformReport report_on(const ConformRun& run, const std::filesystem::path& out);

/// One line on a failure, for while the run goes on.
std::string notice_of(const engines::Sighting& sighting);

}  // namespace loopcheck::cli
