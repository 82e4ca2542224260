#include "cli/bug_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/report.hpp"
#include "model/text.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

/// A fence that nothing in the text can close.
std::string fenced(std::string_view language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n\n", fence, language, printable(text),
                     text.empty() || text.ends_with('\n') ? "" : "\n");
}

std::string output_block(const Lines& lines, const Lines& other) {
  constexpr std::size_t kAround = 20;
  const auto parting =
      static_cast<std::size_t>(std::ranges::mismatch(lines, other).in1 - lines.begin());
  const std::size_t first = parting - std::min(parting, kAround);
  const std::size_t end = std::min(lines.size(), parting + kAround);
  std::string text = first > 0 ? fmt::format("({} lines, the same in both)\n", first) : "";
  for (std::size_t at = first; at < end; ++at) text += lines[at] + "\n";
  if (end < lines.size()) text += fmt::format("({} more lines)\n", lines.size() - end);
  return lines.empty() ? "Nothing.\n\n" : fenced("text", text);
}

}  // namespace

std::string bug_report(const Engine& engine, const Sighting& sighting, const Standalone& standalone,
                       const std::string& note) {
  const Assessment& assessment = sighting.assessment;
  const RuleInfo& rule = info_of(assessment.signature.rule);
  std::vector<std::string> versions = engine.packages;
  versions.push_back(engine.runtime + ": " + engine.version);
  std::string text = fmt::format(
      "# The ordering rule `{}` is broken\n\n> {}\n\n{}## Versions\n\n{}## To reproduce\n\n",
      rule.id, rule.summary, fenced("text", assessment.explanation),
      fenced("text", fmt::to_string(fmt::join(versions, "\n"))));
  for (const auto& [name, content] : standalone.files) {
    const std::string extension = std::filesystem::path(name).extension();
    text += fmt::format("`` {} ``:\n\n{}", printable(name),
                        fenced(extension.ends_with("js") ? "js" : "text", content));
  }
  text += fenced("sh", standalone.command) + (note.empty() ? "" : note + "\n");
  if (is_about_timing(sighting)) {
    text +=
        "## Expected\n\nEach timer waits as the rule says.\n\n## Actual\n\nThe program logs how "
        "long each one waited.\n\n";
  } else if (assessment.expected == sighting.observed.lines) {
    text +=
        "## Expected\n\nThe process ends as the rule says.\n\n## Actual\n\nIts output is right, "
        "but it ends as told above.\n\n";
  } else {
    text += "## Expected\n\nOne of the permitted outputs:\n\n" +
            output_block(assessment.expected, sighting.observed.lines) + "## Actual\n\n" +
            output_block(sighting.observed.lines, assessment.expected);
  }
  constexpr std::array<std::string_view, 3> kAuthorities{
      "A standard says so", "It is documented", "Nothing promises it, but Node always does so"};
  return text + fmt::format("## Source\n\n{}: {}.\n",
                            kAuthorities.at(static_cast<std::size_t>(rule.level)), rule.source);
}

}  // namespace loopcheck::cli
