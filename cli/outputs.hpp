#pragma once

#include <filesystem>

#include "properties/campaign/saving.hpp"

// The files that commands write. None of them replaces an input or a case.
namespace loopcheck::cli {

/// Leaves the old contents unless all of the new ones were written.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// Throws UsageError if writing a report or a page there would destroy an input, or any other file
/// that is not an earlier report or page. An empty path is fine.
void require_safe_output(std::string_view option, const std::filesystem::path& path,
                         const std::vector<std::filesystem::path>& inputs);

struct TestResult {
  std::string name;
  Verdict verdict = Verdict::Pass;
  std::string message = {};
  std::string details = {};
};

struct TestSuite {
  std::string name;
  std::vector<TestResult> results;
  double seconds;
  std::string notes = {};
};

/// Writes a JUnit report, unless the path is empty, and returns the exit code: that of the run, or
/// for a pass whose report could not be written, that of bad usage. JUnit has no inconclusive
/// result, so that is an error there.
int with_junit(int exit_code, const std::filesystem::path& path, const TestSuite& suite);

}  // namespace loopcheck::cli
