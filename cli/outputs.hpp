#pragma once

#include <filesystem>
#include <functional>

#include "properties/campaign/compare.hpp"

// The files that commands write. None of them replaces an input or a case.
namespace loopcheck::cli {

void write_file(const std::filesystem::path& path, std::string_view text);
/// Leaves the old contents unless all of the new ones were written.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// Throws UsageError if writing a report or a page there would destroy an input, or any other file
/// that is not an earlier report or page. An empty path is fine.
void require_safe_output(std::string_view option, const std::filesystem::path& path,
                         const std::vector<std::filesystem::path>& inputs);

/// Saves a case as STEM.js or STEM.mjs, and the log beside it. If a file of that name holds
/// something else, the name gets a number. A failure is told on stderr, since the report still has
/// to be shown.
std::optional<std::filesystem::path> save_case(
    const std::filesystem::path& stem, Entry entry,
    const std::function<std::string(const std::string& path)>& text_for,
    std::optional<std::string_view> log = {});
/// The name comes from the rule and the text.
std::optional<std::filesystem::path> save_case(const std::filesystem::path& folder,
                                               const TestCase& test, Rule rule,
                                               std::string_view description);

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
