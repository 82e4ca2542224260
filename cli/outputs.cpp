#include "cli/outputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "cli/commands.hpp"
#include "properties/campaign/source_file.hpp"

namespace loopcheck::cli {
namespace {

namespace fs = std::filesystem;

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (std::string_view("<>&\"").find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return escaped;
}

std::string as_junit(const TestSuite& suite) {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n",
      xml_text(suite.name), suite.results.size(),
      std::ranges::count(suite.results, Verdict::Fail, &TestResult::verdict),
      std::ranges::count(suite.results, Verdict::Inconclusive, &TestResult::verdict),
      suite.seconds);
  // GitLab shows only one of the tests that share a name.
  std::map<std::string, int> uses;
  for (const TestResult& result : suite.results) {
    const int use = ++uses[result.name];
    xml += fmt::format(R"(    <testcase classname="{}" name="{}{}">)", xml_text(suite.name),
                       xml_text(result.name), use == 1 ? "" : fmt::format(" ({})", use));
    if (result.verdict != Verdict::Pass) {
      xml += fmt::format(R"(<{0} message="{1}">{2}</{0}>)",
                         result.verdict == Verdict::Fail ? "failure" : "error",
                         xml_text(result.message), xml_text(result.details));
    }
    xml += "</testcase>\n";
  }
  if (!suite.notes.empty()) xml += "    <system-out>" + xml_text(suite.notes) + "</system-out>\n";
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path target = fs::canonical(path);
  const fs::path draft = fmt::format("{}.{}", target.string(), getpid());
  try {
    write_file(draft, text);
    fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (const std::runtime_error&) {
    fs::remove(draft);
    throw;
  }
}

void require_safe_output(std::string_view option, const fs::path& path,
                         const std::vector<fs::path>& inputs) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return;
  const bool is_input = std::ranges::any_of(inputs, [&](const fs::path& input) {
    return fs::equivalent(path, input == "-" ? "/dev/stdin" : input, ignored);
  });
  const std::string extension = fs::canonical(path).extension();
  const bool is_earlier_output = extension == ".xml" || extension == ".html" ||
                                 fs::is_empty(path) || std::ifstream(path).peek() == '<' ||
                                 fs::equivalent(path, "/dev/stdout", ignored);
  if (is_input || !is_earlier_output) {
    throw UsageError(
        fmt::format("{}: error: {} would overwrite this file, which is {}; choose another name",
                    path.string(), option, is_input ? "an input" : "not an earlier report"));
  }
}

int with_junit(int exit_code, const fs::path& path, const TestSuite& suite) {
  std::fflush(stdout);
  try {
    if (!path.empty()) write_file(path, as_junit(suite));
    return exit_code;
  } catch (const UsageError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return exit_code == kPass ? kBadInput : exit_code;
  }
}

}  // namespace loopcheck::cli
