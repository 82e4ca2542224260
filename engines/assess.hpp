#pragma once

#include "engines/engine.hpp"
#include "properties/generator/generate.hpp"

namespace loopcheck::engines {

struct Assessment {
  Verdict verdict = Verdict::Pass;
  Rule rule = Rule::ExactlyOnce;
  std::string explanation = {};
  /// The permitted output that is nearest to the observed one.
  Run nearest = {};
  std::uint64_t search_runs = 0;
};

Run pinned_run(const TestCase& test);

/// An open port keeps Node alive, and outside the browser and node profiles the harness does not
/// expect the failure that an unhandled rejection brings.
bool leaves_something_behind(const Trace& trace, Profile profile);

/// For a user's program, which was written for the given profile.
std::optional<std::string> why_it_cannot_run(const TestCase& test, Profile written_for,
                                             const Engine& engine);

/// Judges what an engine did: its output, the times of its timers, and how it ended.
Assessment assess(const TestCase& test, const Observed& observed, const Engine& engine,
                  bool strict);

}  // namespace loopcheck::engines
