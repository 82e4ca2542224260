#pragma once

#include "properties/campaign/compare.hpp"
#include "properties/kit/bridge.hpp"
#include "properties/kit/checked_loop.hpp"

namespace loopcheck::kit {

/// One program on a new loop, in this process.
struct Trial {
  /// Inconclusive for a program that needs more than the loop has, or that would take long.
  Verdict verdict = Verdict::Inconclusive;
  std::string why_inconclusive = {};
  /// The earliest first.
  std::vector<Violation> violations = {};
  Start start = Start::InACallback;
  Run run = {};
  std::vector<WorkId> adoption_jobs = {};
};

struct TrialOptions {
  /// Without one, it tries each that the contract permits, up to a failure.
  std::optional<Start> start = {};
  /// Whether a wait that is too long on a real clock has to come again before it counts.
  bool confirms = true;
  /// On a real clock, where each try takes as long as the program waits.
  bool tries_long_programs_twice = true;
  Limits limits = kSmallLimits;
  bool detailed = false;
  std::function<void()> on_progress = [] {};
};

Trial try_on(const CheckedLoop& loop, const TestCase& test, const TrialOptions& options = {});

/// Whether a busy machine can make a loop on a real clock seem to break the rule.
bool is_about_delay(Rule rule);

}  // namespace loopcheck::kit
