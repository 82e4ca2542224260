#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/commands.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/oracles/permitted.hpp"

namespace loopcheck::cli {

/// Where a run or a log parts from the run that is explained.
struct Parting {
  /// Takes the lines around those two, which are the first to differ.
  void set_lines(Lines all_expected, std::size_t expected_at, Lines all_actual,
                 std::size_t actual_at);

  std::string actual_name = {};
  /// The run that is explained is the faulty one, and not the expected one.
  bool replays_actual = false;
  /// Nothing if there was no verdict.
  std::optional<Rule> rule = {};
  std::string summary = {};
  /// Events or lines of both sides, which differ at `row`.
  Lines expected = {};
  Lines actual = {};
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
  /// The events that are shown, from and before: the first ones, or those around a late parting.
  std::pair<std::size_t, std::size_t> window() const;

  const LoadedProgram& program;
  /// With a detailed trace.
  Run run = {};
  std::map<std::size_t, Freedom> freedoms = {};
  std::optional<Parting> parting = {};
};

/// A longer run is cut, with a notice.
inline constexpr std::size_t kMostEventsExplained = 5000;

/// Writes the page, or without a path for one prints the table.
void present(const Explanation& explanation, const std::filesystem::path& html);
std::string explanation_as_table(const Explanation& explanation, bool in_colour);
/// What the page shows. replay.js describes its shape.
nlohmann::ordered_json page_data(const Explanation& explanation);
std::string explanation_as_page(const Explanation& explanation);

}  // namespace loopcheck::cli
