#pragma once

#include <loopcheck/adapter.hpp>
#include <string>

#include "model/run.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck::kit {

/// For programs that use only what the loop has.
GeneratorOptions generator_options_for(const Capabilities& has);

struct Trial {
  /// Inconclusive also for a program that needs more than the loop has, or that would take long.
  Verdict verdict = Verdict::Inconclusive;
  Rule rule = Rule::ExactlyOnce;
  std::string report = {};
};

/// Runs a program on a new loop, and judges it by the core profile's permitted orders.
Trial try_on(const Subject& subject, const TestCase& test);
/// The same failure, in as small a program as shows it.
Trial shrunk_trial(const Subject& subject, const TestCase& test, const Trial& failure);

}  // namespace loopcheck::kit
