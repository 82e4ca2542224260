#pragma once

#include <optional>

#include "model/syntax/program.hpp"
#include "properties/programs/features.hpp"

namespace loopcheck {

struct TestCase {
  Program program;
  Profile profile = Profile::Ecmascript;
  Entry entry = Entry::Script;
};

struct GeneratorOptions {
  /// Without one, each case draws its own.
  std::optional<Profile> profile = {};
  Features features = Features::usual();
  /// About how many callbacks a program defines.
  int size = 30;
  /// Caps the usual delays, for a loop that really waits.
  int longest_delay = 20;
  /// Leaves out the fixed programs that queue more timers or immediates than this.
  int most_queued_tasks = INT32_MAX;
  /// Jobs may wait for as long as timers run, so no interval is left to a job to stop.
  bool jobs_may_wait = false;
  /// Whether promises may adopt each other in a circle, on which Promises/A+ need not end.
  bool adopts_in_circles = true;
  /// Adds the fixed programs on what C++ loops get wrong.
  bool is_for_an_adapter = false;
};

/// A pure function of its arguments. Every program ends, and unless fatal errors are among the
/// features, it ends without an uncaught error.
TestCase generate(std::uint64_t seed, std::uint64_t index, const GeneratorOptions& options = {});

/// Whether the program is also valid as an ES module.
bool runs_as_module(const Program& program);
/// Requires that of a generated case. Some also get to await at the top level.
TestCase as_module(TestCase test, std::uint64_t seed, std::uint64_t index, Features features);

}  // namespace loopcheck
