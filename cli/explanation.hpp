#pragma once

#include "cli/files.hpp"

namespace loopcheck::cli {

/// Where a run or a log parts from the run that is explained.
struct Parting {
  std::string actual_name;
  /// Nothing if there was no verdict.
  std::optional<Rule> rule;
  std::string summary;
  /// Events or lines of both sides, which differ at `row`.
  std::vector<std::string> expected;
  std::vector<std::string> actual;
  std::size_t row = 0;
  /// The event of the explained run at which that is.
  std::size_t at = 0;
};

/// A run, and what there is to say about it.
struct Explanation {
  /// The rule that makes the work of a Begin or Resume event go next.
  Rule rule_at(std::size_t at) const;
  /// The part of the loop that runs work of this source.
  std::string_view phase_of(Source source) const;

  const LoadedProgram& program;
  /// With a detailed trace.
  Run run = {};
  /// By event: the rule that lets a real engine run something else there.
  std::vector<std::optional<Rule>> freedoms = {};
  std::optional<Parting> parting = {};
};

/// A longer run is cut, with a notice.
inline constexpr std::size_t kMostEventsExplained = 5000;

std::string explanation_as_table(const Explanation& explanation, bool in_colour);
std::string explanation_as_page(const Explanation& explanation);

}  // namespace loopcheck::cli
