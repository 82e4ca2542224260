#pragma once

#include "properties/campaign/workers.hpp"
#include "properties/kit/trial.hpp"

namespace loopcheck::kit {

/// What there is to say about a trial, in a form that crosses between processes.
struct Result {
  Verdict verdict = Verdict::Inconclusive;
  /// The rule to name.
  Rule rule = Rule::ExactlyOnce;
  /// The rule that was seen to be broken, which shrinking keeps to.
  Rule symptom = rule;
  /// One sentence: what went wrong, or why there is no verdict.
  std::string explanation = {};
  /// For a failure: the outputs, the trace with its times, and what would permit it.
  std::string details = {};
  std::optional<Breakdown> breakdown = {};

  std::string bytes() const;
  static Result from(std::string_view bytes);
};

/// `in_full` adds the details, which take a few more runs of the judge.
Result result_of(const CheckedLoop& loop, const TestCase& test, const Trial& trial, bool in_full);
Result result_of(const CheckedLoop& loop, const TestCase& test, const Breakdown& breakdown);

/// The whole report of a failure.
std::string describe_failure(const TestCase& test, const Result& failure);

}  // namespace loopcheck::kit
