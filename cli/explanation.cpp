#include "cli/explanation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/report.hpp"

namespace loopcheck::cli {
namespace {

void print_table(const Explanation& explanation) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool has_colour =
      isatty(STDOUT_FILENO) == 1 && (no_colour == nullptr || *no_colour == '\0');
  fmt::print("{}", explanation_as_table(explanation, has_colour));
  std::fflush(stdout);
  explanation.program.explain_ending(explanation.run);
}

}  // namespace

void Parting::set_lines(Lines all_expected, std::size_t expected_at, Lines all_actual,
                        std::size_t actual_at) {
  row = std::min({expected_at, actual_at, kRowsAround});
  const auto around = [&](Lines lines, std::size_t line) {
    lines.emplace_back("(end)");
    lines.resize(std::min(lines.size(), line + kRowsAround + 1));
    lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(line - row));
    return lines;
  };
  expected = around(std::move(all_expected), expected_at);
  actual = around(std::move(all_actual), actual_at);
}

Rule Explanation::rule_at(std::size_t at) const {
  const Event& event = run.trace.events[at];
  if (!is_job(run.trace.works[event.work].source)) return event.rule;
  // The first job of a checkpoint goes next because of the checkpoint.
  for (const Citation& citation :
       std::ranges::equal_range(run.trace.citations, at, {}, &Citation::at)) {
    if (citation.rule == Rule::MicrotasksBeforeMacrotasks || citation.rule == Rule::EntryMode)
      return citation.rule;
  }
  return event.rule;
}

std::pair<std::size_t, std::size_t> Explanation::window() const {
  constexpr std::size_t kShownAfterAParting = 500;
  const std::size_t wanted =
      std::max(kMostEventsExplained, parting ? parting->at + kShownAfterAParting : 0);
  const std::size_t end = std::min(run.trace.events.size(), wanted);
  return {end - std::min(end, kMostEventsExplained), end};
}

std::string_view Explanation::phase_of(Source source) const {
  return info_of(source, program.profile).phase;
}

void present(const Explanation& explanation, const std::filesystem::path& html) {
  try {
    if (!html.empty()) write_file(html, explanation_as_page(explanation));
  } catch (const UsageError&) {
    print_table(explanation);
    throw;
  }
  if (html.empty()) {
    print_table(explanation);
  } else {
    fmt::print(stderr, "Wrote {}\n", html.string());
  }
}

}  // namespace loopcheck::cli
