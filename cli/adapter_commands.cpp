// The command that LOOPCHECK_COMMAND gives a user's own loop.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <loopcheck/command.hpp>
#include <nlohmann/json.hpp>

#include "cli/cases.hpp"
#include "cli/command_line.hpp"
#include "cli/explanation.hpp"
#include "cli/report.hpp"
#include "model/syntax/print.hpp"
#include "properties/kit/survey.hpp"

namespace loopcheck::cli {
namespace {

namespace fs = std::filesystem;
using kit::CheckedLoop;

class AdapterCommands : public CommandLine {
 public:
  AdapterCommands(const kit::Subject& subject, fs::path corpus, const std::string& path)
      : CommandLine(fs::path(path).filename(), "Checks one C++ loop with loopcheck."),
        subject_(subject),
        corpus_(std::move(corpus)),
        path_(shell_word(path)) {
    CLI::App& verifying = command("verify", "Check the loop on generated programs",
                                  "--seed 1 --programs 10000", [this] { return verify_loop(); });
    add_seed(verifying);
    add_amount(verifying, "How many random ones, beside the fixed ones");
    add_out(verifying);
    add_reports(verifying);

    CLI::App& replaying = command("corpus", "Check stored cases on the loop", kFailureFolder,
                                  [this] { return replay_cases(); });
    add_cases(replaying);
    add_reports(replaying);

    CLI::App& shrinking =
        command("shrink", "Shrink a failing program, and save it as a corpus case", "crash.js",
                [this] { return shrink_program(); });
    add_file(shrinking);
    add_out(shrinking);

    CLI::App& explaining = command("explain", "Show the loop's run step by step",
                                   "case.js --html case.html", [this] { return explain_run(); });
    add_file(explaining);
    add_html(explaining);

    for (CLI::App* each : {&verifying, &replaying, &shrinking, &explaining}) add_patience(*each);
    add_rules();
  }

 private:
  kit::Isolation isolation() {
    return {.timeout = workload_.timeout, .interrupted = interruptible().interrupted};
  }

  TestResult report_failure(const kit::Failure& failure, Json& json) const {
    const kit::Result& result = failure.result;
    const std::string source = print(failure.test.program);
    json = {{"rule", name_of(result.rule)},
            {"program", source},
            {"profile", name_of(failure.test.profile)},
            {"explanation", result.explanation}};
    std::string text = fmt::format("FAIL {}\n{}.\n\n{}\n{}", describe_rule(result.rule),
                                   result.explanation, numbered_listing(source), result.details);
    if (const std::optional<fs::path> saved = kit::save_failure(failure, report_.out)) {
      json["file"] = saved->string();
      text += fmt::format(
          "\nSaved:   {0}\nReplay:  {1} corpus {2}\nExplain: {1} explain {2} --html failure.html\n",
          saved->string(), path_, shell_word(*saved));
    }
    return {std::string(name_of(result.rule)), Verdict::Fail, result.explanation, text};
  }

  int verify_loop() {
    require_safe_output("--junit", report_.junit, {});
    const CheckedLoop loop(subject_);
    const Stopwatch stopwatch;
    const kit::Survey survey = kit::survey(
        loop,
        {loop.areas(), workload_.seed, workload_.programs, workload_.duration, workload_.jobs},
        isolation());
    const double seconds = stopwatch.seconds();
    Json failures = Json::array();
    TestResult outcome{fmt::format("seed {}", workload_.seed)};
    if (survey.failure) {
      outcome = report_failure(*survey.failure, failures.emplace_back());
    } else {
      outcome.message = workload_.is_interrupted() ? "interrupted" : survey.why_inconclusive();
      if (!outcome.message.empty()) outcome.verdict = Verdict::Inconclusive;
    }
    std::vector<std::string_view> missing;
    missing.reserve(kit::kAreaCount);
    for (std::size_t area = 0; area < kit::kAreaCount; ++area)
      missing.push_back(loop.missing_for(static_cast<kit::Area>(area)));
    std::erase(missing, "");
    const std::vector<std::string> declared = loop.declarations();
    if (report_.json) {
      print_json({{"seed", workload_.seed},
                  {"profile", name_of(loop.terms.profile)},
                  {"contract", declared},
                  {"missing", missing},
                  {"programs", survey.programs},
                  {"callbacks", survey.callbacks},
                  {"discarded", survey.discarded},
                  {"seconds", seconds},
                  {"failures", failures}});
    } else {
      if (survey.failure) fmt::print("{}\n", outcome.details);
      fmt::print("Profile:  {}\n", name_of(loop.terms.profile));
      if (!declared.empty()) fmt::print("Contract: {}\n", fmt::join(declared, ", "));
      for (const std::string_view members : missing) fmt::print("Missing:  {}\n", members);
      fmt::print("{}{}: {} programs, {} discarded, {} callbacks, {:.1f} s, seed {}\n",
                 label_of(outcome.verdict),
                 outcome.verdict == Verdict::Inconclusive ? " (" + outcome.message + ")" : "",
                 grouped(survey.programs), grouped(survey.discarded), grouped(survey.callbacks),
                 seconds, workload_.seed);
    }
    return with_junit(exit_code_of(outcome.verdict), report_.junit,
                      {"loopcheck verify", {outcome}, seconds});
  }

  int replay_cases() {
    const CheckedLoop loop(subject_);
    if (paths_.empty()) paths_.push_back(corpus_);
    return check_cases(paths_, report_, [&](const fs::path& path) {
      const auto [test, result] = kit::replay(loop, {.file = path}, isolation());
      if (workload_.is_interrupted()) throw std::runtime_error("interrupted");
      return CaseResult{
          {path.string(), result.verdict, result.explanation, result.details},
          result.rule,
          print(test.program),
          result.verdict == Verdict::Inconclusive && std::ranges::count(paths_, path) == 0};
    });
  }

  int shrink_program() {
    const CheckedLoop loop(subject_);
    const kit::Failure tried = kit::replay(loop, program_, isolation());
    if (tried.result.verdict != Verdict::Fail) {
      throw UsageError(fmt::format("{}: error: {}, so there is nothing to shrink", program_.file,
                                   tried.result.verdict == Verdict::Pass
                                       ? "the program does not fail"
                                       : tried.result.explanation));
    }
    const kit::Failure shrunk = kit::shrink_failure(loop, tried, isolation());
    fmt::print("{}", print(shrunk.test.program));
    const std::optional<fs::path> saved = kit::save_failure(shrunk, report_.out);
    if (!saved) return kBadInput;
    fmt::print(stderr, "Saved: {}\n", saved->string());
    return workload_.is_interrupted() ? kInconclusive : kPass;
  }

  int explain_run() {
    require_safe_output("--html", explain_.html, {program_.file});
    const CheckedLoop loop(subject_);
    program_.usual_profile = loop.terms.profile;
    const LoadedProgram loaded(program_);
    const TestCase test{loaded.program, loaded.profile, loaded.executable.entry};
    kit::Result result = kit::try_apart(loop, test, isolation());
    if (result.verdict == Verdict::Inconclusive)
      throw UsageError(program_.file + ": error: " + result.explanation);

    // A loop that breaks down leaves no trace, so then the reference's run is shown.
    Explanation explanation{loaded};
    const Run pinned = pinned_run(test, true);
    Parting parting{.actual_name = "this loop", .replays_actual = !result.breakdown};
    if (result.breakdown) {
      explanation.run = pinned;
    } else {
      kit::Trial trial = kit::try_on(loop, test, {.detailed = true});
      result = kit::result_of(loop, test, trial, false);
      if (!trial.violations.empty()) parting.at = trial.violations[0].at;
      explanation.run = std::move(trial.run);
      const Lines expected = pinned.trace.lines();
      const Lines actual = explanation.run.trace.lines();
      const auto line =
          static_cast<std::size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
      if (expected != actual) parting.set_lines(expected, line, actual, line);
    }
    parting.rule = result.rule;
    parting.summary = result.explanation;
    if (result.verdict == Verdict::Fail) explanation.parting = std::move(parting);
    present(explanation, explain_.html);
    return exit_code_of(result.verdict);
  }

  const kit::Subject& subject_;
  fs::path corpus_;
  /// As it was called, for the commands that a report suggests.
  std::string path_;
};

}  // namespace
}  // namespace loopcheck::cli

int loopcheck::kit::run_command(const Subject& subject, const char* corpus, int argc, char** argv) {
  return cli::AdapterCommands(subject, corpus, argv[0]).run(argc, argv);
}
