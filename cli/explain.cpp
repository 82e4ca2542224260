#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/explanation.hpp"
#include "cli/report.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/oracles/permitted.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {
namespace {

/// Starts `before` lines before that one.
Lines lines_around(Lines lines, std::size_t at, std::size_t before) {
  lines.emplace_back("(end)");
  lines.resize(std::min(lines.size(), at + kRowsAround + 1));
  lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(at - before));
  return lines;
}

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
  parting.actual_name = log_file;
  parting.summary = describe_departure(judgement, log);
  if (judgement.verdict == Verdict::Fail) {
    parting.rule = judgement.rule;
  } else {
    parting.summary += ". That proves nothing, since " + judgement.why_inconclusive;
  }
  parting.at = judgement.followed < expected.size() ? trace.events_of_lines()[judgement.followed]
                                                    : trace.events.size();
  parting.row = std::min({judgement.at, judgement.followed, kRowsAround});
  parting.expected = lines_around(expected, judgement.followed, parting.row);
  parting.actual = lines_around(log, judgement.at, parting.row);
  return judgement.verdict;
}

void print_table(const Explanation& explanation) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool has_colour =
      isatty(STDOUT_FILENO) == 1 && (no_colour == nullptr || *no_colour == '\0');
  fmt::print("{}", explanation_as_table(explanation, has_colour));
  std::fflush(stdout);
  explanation.program.explain_ending(explanation.run);
}

}  // namespace

Rule Explanation::rule_at(std::size_t at) const {
  const Event& event = run.trace.events[at];
  if (!is_job(run.trace.works[event.work].source)) return event.rule;
  // The first job of a checkpoint goes next because of the checkpoint.
  for (const Citation& citation :
       std::ranges::equal_range(run.trace.citations, at, {}, &Citation::at)) {
    if (citation.rule == Rule::MicrotasksBeforeMacrotasks || citation.rule == Rule::EntryMode)
      return citation.rule;
  }
  return event.rule;
}

std::string_view Explanation::phase_of(Source source) const {
  return info_of(source, program.profile).phase;
}

int explain(const ProgramOptions& program, const ExplainOptions& options) {
  require_safe_output("--html", options.html, {program.file, options.log_file});
  if (program.file == "-" && options.log_file == "-")
    throw UsageError("loopcheck: only one of FILE and --log can be standard input");
  const LoadedProgram loaded(program);
  SearchOptions search = search_options(program, options.strict);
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
  explanation.freedoms =
      free_steps(loaded.executable, loaded.profile,
                 std::span(events).first(std::min(events.size(), kMostEventsExplained)), search);

  try {
    if (!options.html.empty()) write_file(options.html, explanation_as_page(explanation));
  } catch (const UsageError&) {
    print_table(explanation);
    throw;
  }
  if (options.html.empty()) {
    print_table(explanation);
  } else {
    fmt::print(stderr, "Wrote {}\n", options.html.string());
  }
  return verdict == Verdict::Pass ? exit_code_of(explanation.run) : exit_code_of(verdict);
}

}  // namespace loopcheck::cli
