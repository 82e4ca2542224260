#include <algorithm>

#include "cli/explanation.hpp"
#include "cli/report.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/oracles/permitted.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {
namespace {

Verdict compare_schedulers(Explanation& explanation, const ExplainOptions& options,
                           const Limits& limits) {
  const LoadedProgram& program = explanation.program;
  Comparison comparison =
      compare_isolated(program.executable, program.profile, candidate_scheduler(options.fault),
                       {.limits = limits, .detailed = true});
  program.require_supported(comparison.actual);
  explanation.run = std::move(comparison.expected);
  if (!comparison.violation) return comparison.verdict;
  const Trace& expected = explanation.run.trace;
  const Trace& actual = comparison.actual.trace;
  Parting& parting = explanation.parting.emplace();
  parting.actual_name = options.fault.empty() ? "optimized" : options.fault;
  parting.rule = comparison.violation->rule;
  parting.summary = comparison.violation->explanation;
  const Trace& comparable = actual.has_only_logs ? expected.only_logs() : expected;
  const std::size_t at = first_difference(comparable, actual)
                             .value_or(std::min(comparison.violation->at, actual.events.size()));
  parting.at = actual.has_only_logs ? comparison.violation->at : at;
  parting.row = std::min(at, kRowsAround);
  parting.expected = events_around(comparable, at);
  parting.actual = events_around(actual, at);
  return Verdict::Fail;
}

Verdict compare_log(Explanation& explanation, const std::string& log_file,
                    const SearchOptions& search) {
  const LoadedProgram& program = explanation.program;
  program.require_known_profile();
  const EngineLog printed =
      read_log(log_file, program,
               run_program(program.executable, program.profile, reference::make_pinned_scheduler,
                           {.limits = search.limits}));
  const Lines& log = printed.lines;
  Judgement judgement = judge(program.executable, program.profile, printed, search);
  explanation.run = std::move(judgement.nearest);
  if (judgement.verdict == Verdict::Pass) return Verdict::Pass;
  const Trace& trace = explanation.run.trace;
  const Lines expected = trace.lines();
  Parting& parting = explanation.parting.emplace();
  parting.actual_name = std::filesystem::path(log_file).filename();
  parting.summary = describe_departure(judgement, log);
  if (judgement.verdict == Verdict::Fail) {
    parting.rule = judgement.rule;
  } else {
    parting.summary += ". That proves nothing, since " + judgement.why_inconclusive;
  }
  parting.at = judgement.followed < expected.size() ? trace.events_of_lines()[judgement.followed]
                                                    : trace.events.size();
  parting.set_lines(expected, judgement.followed, log, judgement.at);
  return judgement.verdict;
}

}  // namespace

int explain(const ProgramOptions& program, const ExplainOptions& options) {
  require_safe_output("--html", options.html, {program.file, options.log_file});
  if (program.file == "-" && options.log_file == "-")
    throw UsageError("loopcheck: only one of FILE and --log can be standard input");
  const LoadedProgram loaded(program);
  SearchOptions search = search_options(program, options.leniency);
  search.detailed = true;
  Explanation explanation{loaded};
  Verdict verdict = Verdict::Pass;
  if (options.compare || !options.fault.empty()) {
    verdict = compare_schedulers(explanation, options, program.limits);
  } else if (!options.log_file.empty()) {
    verdict = compare_log(explanation, options.log_file, search);
  } else {
    explanation.run =
        run_program(loaded.executable, loaded.profile, reference::make_pinned_scheduler,
                    {.limits = program.limits, .detailed = true});
  }
  loaded.require_supported(explanation.run);
  search.budget /= 4;
  const std::vector<Event>& events = explanation.run.trace.events;
  explanation.freedoms = free_steps(loaded.executable, loaded.profile,
                                    std::span(events).first(explanation.window().second), search);

  present(explanation, options.html);
  return verdict == Verdict::Pass ? exit_code_of(explanation.run) : exit_code_of(verdict);
}

}  // namespace loopcheck::cli
