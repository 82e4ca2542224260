#pragma once

#include "engines/engine.hpp"
#include "engines/signature.hpp"

namespace loopcheck::engines {

struct Assessment {
  Verdict verdict = Verdict::Pass;
  /// For a failure; it has the rule.
  Signature signature = {};
  /// Where the engine first departs, in words that are the same whenever it departs there.
  std::string departure = {};
  std::string explanation = {};
  /// The permitted output that is nearest to the observed one.
  Lines expected = {};
  /// For a pass: a habit of Node's that the engine does not share, or a waived rule that it broke.
  std::optional<Rule> difference = {};
  std::size_t callbacks = 0;
  std::uint64_t search_runs = 0;
};

/// The longest that a user's program may wait in all.
inline constexpr std::chrono::seconds kLongestProgram(60);

/// An open port keeps Node alive, and outside the browser and node profiles the harness does not
/// expect the failure that an unhandled rejection brings.
bool leaves_something_behind(const Trace& trace, Profile profile);

/// As far as its names tell.
Features features_needed_by(const Program& program);

/// For a user's program, and its run in the engine's profile.
std::optional<std::string> why_it_cannot_run(const Program& program, const Run& pinned,
                                             const Engine& engine);

/// Judges what an engine did: its output, the times of its timers, and how it ended.
Assessment assess(const TestCase& test, const Observed& observed, const Engine& engine,
                  bool strict);

}  // namespace loopcheck::engines
