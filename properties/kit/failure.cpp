#include "properties/kit/failure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/syntax/print.hpp"
#include "properties/campaign/compare.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/oracles/engine_log.hpp"

namespace loopcheck::kit {
namespace {

/// A promise that is resolved twice, or with itself, goes wrong in many ways. Once the program is
/// shrunk, it does such a thing only if that is the cause.
Rule rule_behind(Rule symptom, const Trace& trace, const Terms& terms) {
  if (!is_about_jobs(symptom) && symptom != Rule::ExactlyOnce && symptom != Rule::RunToCompletion &&
      symptom != terms.rule_for_checkpoints())
    return symptom;
  for (const Rule rule : {Rule::SelfResolution, Rule::ResolveOnce}) {
    if (!terms.waives(rule) && std::ranges::count(trace.citations, rule, &Citation::rule) > 0)
      return rule;
  }
  return symptom;
}

/// The narrowest declaration under which this run would have passed.
std::string declaration_for(const CheckedLoop& loop, const TestCase& test, const Trial& trial,
                            Rule rule) {
  const Violation& violation = trial.violations[0];
  const ObservedLoop observed{trial.run.trace, test.profile, trial.run.ending == Ending::Finished,
                              trial.adoption_jobs};
  const auto breaks = [&](const Terms& terms) {
    return std::ranges::count(check_terms(observed, terms), violation.rule, &Violation::rule) > 0;
  };
  const auto is_permitted_with = [&]<class Field>(Field Terms::* field, Field value) {
    Terms looser = loop.terms;
    looser.*field = value;
    return breaks(loop.terms) && !breaks(looser);
  };
  if (is_permitted_with(&Terms::unordered_ties, true)) return ".unordered_ties = true";
  if (is_permitted_with(&Terms::cached_clock, true)) return ".cached_clock = true";
  for (const Millis precision : {2, 4, 10, 20}) {
    if (is_permitted_with(&Terms::precision, precision * kMicrosPerMilli))
      return fmt::format(".precision = std::chrono::milliseconds({})", precision);
  }
  if (trial.start == Start::BeforeRun) return ".starts_in_a_callback = true";
  if (rule == Rule::SourceFifo) return ".unordered_tasks = true";
  double longest = 0;
  for (const Work& work : trial.run.trace.works) longest = std::max(longest, work.delay);
  if (longest > INT32_MAX) return ".longest_delay = std::chrono::milliseconds(INT32_MAX)";
  // A run that the bridge has ended cannot be judged again, and an exception breaks every contract.
  if (!breaks(loop.terms) && violation.rule == Rule::ExactlyOnce && rule == violation.rule)
    return "";
  return fmt::format(".waived = {{\"{}\"}}", name_of(rule));
}

std::string outputs_around_their_parting(const Lines& expected, const Lines& actual) {
  constexpr std::size_t kAround = 12;
  const auto parting =
      static_cast<std::size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  const std::size_t first = parting - std::min(parting, kAround);
  const auto excerpt = [&](const Lines& lines) {
    std::string text = first > 0 ? " ..." : "";
    for (std::size_t at = first; at < std::min(lines.size(), parting + kAround); ++at)
      text += " " + printable(lines[at]);
    return text + (lines.size() > parting + kAround ? " ...\n" : "\n");
  };
  return expected == actual ? "" : "expected:" + excerpt(expected) + "actual:  " + excerpt(actual);
}

std::string steps_up_to(const Trace& trace, std::size_t at) {
  constexpr std::size_t kShown = 8;
  std::string text = "What the loop did:\n";
  for (std::size_t index = at - std::min(at, kShown); index < std::min(at + 1, trace.events.size());
       ++index) {
    text += fmt::format("{} {:8.2f} ms  {}\n", index == at ? '>' : ' ',
                        static_cast<double>(trace.events[index].time) / kMicrosPerMilli,
                        printable(trace.describe(trace.events[index])));
  }
  return text;
}

}  // namespace

std::string Result::bytes() const {
  return fmt::format("{:c}{:c}{:c}{}{}{}", static_cast<char>(verdict), static_cast<char>(rule),
                     static_cast<char>(symptom), explanation, '\0', details);
}

Result Result::from(std::string_view bytes) {
  const std::size_t end = bytes.find('\0', 3);
  return {static_cast<Verdict>(bytes[0]), static_cast<Rule>(bytes[1]), static_cast<Rule>(bytes[2]),
          std::string(bytes.substr(3, end - 3)), std::string(bytes.substr(end + 1))};
}

Result result_of(const CheckedLoop& loop, const TestCase& test, const Trial& trial, bool in_full) {
  if (trial.verdict != Verdict::Fail)
    return {.verdict = trial.verdict, .explanation = printable(trial.why_inconclusive)};
  const Violation& violation = trial.violations[0];
  const Trace& trace = trial.run.trace;
  Result result{Verdict::Fail, rule_behind(violation.rule, trace, loop.terms), violation.rule,
                printable(violation.explanation)};
  if (!in_full) return result;
  result.details = outputs_around_their_parting(pinned_run(test).trace.lines(), trace.lines()) +
                   steps_up_to(trace, violation.at);
  if (trial.start == Start::BeforeRun)
    result.details += "The script ran before run() was called, and not as a callback.\n";
  if (const std::string permit = declaration_for(loop, test, trial, result.rule); !permit.empty())
    result.details += "If the loop does not promise this, its contract can say " + permit + "\n";
  return result;
}

Result result_of(const CheckedLoop& loop, const TestCase& test, const Breakdown& breakdown) {
  const Trace trace = pinned_run(test).trace;
  return {.verdict = Verdict::Fail,
          .rule = rule_behind(Rule::ExactlyOnce, trace, loop.terms),
          .symptom = Rule::ExactlyOnce,
          .explanation = breakdown.describe("the loop"),
          .breakdown = breakdown};
}

std::string describe_failure(const TestCase& test, const Result& failure) {
  return fmt::format("The loop breaks {}: {}\n{}.\n\n{}\n{}", name_of(failure.rule),
                     info_of(failure.rule).summary, failure.explanation,
                     printable(print(test.program)), failure.details);
}

}  // namespace loopcheck::kit
