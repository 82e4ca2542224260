#include "engines/conform.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/files.hpp"
#include "cli/report.hpp"
#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

/// The version of the JSON report, which also serves as a baseline.
constexpr int kReportFormat = 1;

struct Baseline {
  std::vector<Cause> causes;
  Json entries = Json::array();
};

// A cause is worked out again from its program, so a baseline outlasts changes to the grouping.
Baseline read_baseline(const std::string& path) {
  Baseline baseline;
  if (path.empty()) return baseline;
  const SourceFile file = SourceFile::read(path, kMaxSourceBytes);
  const auto fail = [&](const std::string& why) {
    return UsageError(fmt::format(
        "{}: error: {}; a baseline is the output of `loopcheck conform --json`", file.name, why));
  };
  try {
    const Json document =
        Json::parse(to_utf8(file.checked([&] { return decode_text_file(file.bytes); })));
    if (document.value("format", kReportFormat) != kReportFormat)
      throw fail("this loopcheck does not know its format");
    for (const Json& list : {document.at("failures"), document.value("accepted", Json::array())}) {
      for (const Json& entry : list) {
        const std::optional<Rule> rule = rule_named(entry.at("rule").get<std::string>());
        if (!rule) throw fail("unknown rule " + entry.at("rule").dump());
        baseline.causes.emplace_back(*rule, parse(entry.at("program").get<std::string>()));
        baseline.entries.push_back(entry);
      }
    }
  } catch (const Json::exception& error) {
    throw fail(error.what());
  } catch (const InputError& error) {
    throw fail(fmt::format("the program of finding {} is not valid: {}", baseline.causes.size() + 1,
                           error.what()));
  }
  return baseline;
}

std::vector<std::pair<std::string, TestCase>> read_programs(
    const std::vector<std::filesystem::path>& paths, const Engine& engine,
    std::vector<std::string>& skipped) {
  std::vector<std::pair<std::string, TestCase>> programs;
  for (const std::filesystem::path& path : cases_in(paths)) {
    const LoadedProgram loaded({.file = path.string()});
    const Profile profile = loaded.profile_is_a_guess ? engine.profile : loaded.profile;
    TestCase test{loaded.program, engine.profile, loaded.executable.entry};
    if (const std::optional<std::string> reason = why_it_cannot_run(test, profile, engine)) {
      skipped.push_back(fmt::format("{}: {}", path.string(), *reason));
    } else {
      programs.emplace_back(path.string(), std::move(test));
    }
  }
  if (!paths.empty() && programs.empty())
    throw UsageError("loopcheck: no program can run on this engine; " + skipped[0]);
  return programs;
}

struct Reported {
  Json json;
  TestResult result;
};

Reported report_sighting(const Sighting& sighting, std::uint64_t count, const Engine& engine,
                         const ReportOptions& report) {
  const Assessment& assessment = sighting.assessment;
  const bool fails = assessment.verdict == Verdict::Fail;
  const std::string source = print(sighting.test.program);
  const Lines expected = assessment.nearest.trace.lines();
  Json json{{"rule", name_of(assessment.rule)},
            {"program", source},
            {"level", name_of(info_of(assessment.rule).level)},
            {"module", sighting.test.entry == Entry::Module},
            {"explanation", assessment.explanation},
            {"expected", expected},
            {"actual", sighting.observed.lines},
            {"version", engine.version},
            {"count", count}};

  std::string text = fails ? "FAIL " + describe_rule(assessment.rule) : "INCONCLUSIVE";
  text += fmt::format("{}{}\n", fails ? "\n" : ": ", printable(assessment.explanation));
  if (fails) {
    text += fmt::format(
        "\nThe {}{}, which stands for {} failing program{}:\n{}\n{}",
        sighting.test.entry == Entry::Module ? "ES module" : "program",
        sighting.file.empty() ? "" : " from " + sighting.file, count, count == 1 ? "" : "s",
        numbered_listing(source),
        side_by_side(
            {"expected", expected}, {engine.version, sighting.observed.lines},
            static_cast<std::size_t>(std::ranges::mismatch(expected, sighting.observed.lines).in1 -
                                     expected.begin())));
    if (sighting.observed.was_batched)
      text += "It shows only when the program is started from a setImmediate callback.\n";
  }
  const std::string description = fmt::format("Found on {}.", printable(engine.version));
  if (const auto saved = save_case(report.out, assessment.rule, sighting.test.entry,
                                   as_corpus_case(sighting.test, assessment.rule, description))) {
    std::string log;
    for (const std::string& line : sighting.observed.lines) log += line + '\n';
    const std::string log_file = std::filesystem::path(*saved).replace_extension(".log");
    write_file(log_file, log);
    json["file"] = saved->string();
    text += fmt::format("Saved:   {}\nExplain: loopcheck explain {} --log {} --html failure.html\n",
                        saved->string(), shell_word(saved->string()), shell_word(log_file));
  }
  const std::string name = fails ? std::string(name_of(assessment.rule)) : "inconclusive";
  return {json, {name, assessment.verdict, assessment.explanation, text}};
}

/// Adds what the run did not hold the engine to, to the JSON report. Returns it as text.
std::string report_scope(const Engine& engine, bool strict, const std::vector<std::string>& skipped,
                         Json& json) {
  std::string text;
  json["left_out"] = Json::object();
  json["waivers"] = Json::array();
  json["skipped"] = skipped;
  for (const auto& [feature, reason] : engine.left_out) {
    const std::string_view name = feature_catalogue()[static_cast<std::size_t>(feature)].name;
    json["left_out"][name] = reason;
    text += fmt::format("Left out: {} ({})\n", name, printable(reason));
  }
  std::string observed;
  for (const RuleInfo& info : rule_catalogue()) {
    if (strict || !info.profiles.has(engine.profile) ||
        !reference::relaxable_rules()[index_of(info.rule)])
      continue;
    json["waivers"].push_back(info.id);
    if (info.waiver.empty()) {
      observed.append(observed.empty() ? "" : ", ").append(info.id);
    } else {
      text += fmt::format("Waived:   {}. {}\n", info.id, info.waiver);
    }
  }
  if (!observed.empty()) text += "Only with --strict: " + observed + "\n";
  for (const std::string& note : skipped) text += "Skipped:  " + note + "\n";
  return text;
}

}  // namespace

int conform(const EngineOptions& options, const Workload& workload, const ReportOptions& report) {
  const Baseline baseline = read_baseline(options.baseline);
  const Stopwatch stopwatch;
  Engine engine;
  try {
    engine = find_engine({options.engine, options.binary, options.preload,
                          workload.generator.profile, workload.interrupted});
  } catch (const Interrupted&) {
    fmt::print(stderr, "loopcheck: interrupted before any program ran\n");
    return kInconclusive;
  }
  std::vector<std::string> skipped;
  ConformOptions settings{workload, options.strict, read_programs(options.files, engine, skipped),
                          baseline.causes};
  const ConformResult result = [&] {
    ProgressLine progress;
    settings.on_progress = [&](const std::string& text) {
      if (progress.is_due()) progress.show(text);
    };
    return engines::conform(engine, settings);
  }();

  Json json{{"format", kReportFormat},
            {"engine", engine.name},
            {"version", engine.version},
            {"profile", name_of(engine.profile)},
            {"strict", options.strict},
            {"seed", workload.seed},
            {"programs", result.programs},
            {"callbacks", result.callbacks},
            {"seconds", stopwatch.seconds()},
            {"inconclusive", result.inconclusive.size()},
            {"interrupted", workload.is_interrupted()},
            {"fresh_processes", result.in_fresh_processes},
            {"most_search_runs", result.most_search_runs}};
  const std::string scope = report_scope(engine, options.strict, skipped, json);
  json["failures"] = json["undecided"] = Json::array();
  json["accepted"] = baseline.entries;
  std::vector<TestResult> results;
  const auto add = [&](const char* list, const Sighting& sighting, std::uint64_t count) {
    Reported reported = report_sighting(sighting, count, engine, report);
    json[list].push_back(std::move(reported.json));
    results.push_back(std::move(reported.result));
  };
  for (const EngineFinding& finding : result.findings)
    add("failures", finding.example, finding.count);
  constexpr std::size_t kMostUndecidedShown = 5;
  for (const Sighting& sighting :
       std::span(result.inconclusive)
           .first(std::min(result.inconclusive.size(), kMostUndecidedShown))) {
    add("undecided", sighting, 1);
  }
  std::string accepted;
  for (std::size_t index = 0; index < baseline.causes.size(); ++index) {
    json["accepted"][index]["count"] = result.accepted[index];
    accepted += fmt::format("Accepted: {}, by the baseline, in {} programs\n",
                            name_of(baseline.causes[index].rule), result.accepted[index]);
  }

  Verdict verdict = workload.is_interrupted() || !result.inconclusive.empty()
                        ? Verdict::Inconclusive
                        : Verdict::Pass;
  if (!result.findings.empty()) verdict = Verdict::Fail;
  if (report.json) {
    print_json(json);
  } else {
    for (const TestResult& each : results) fmt::print("{}\n", each.details);
    fmt::print("{}{}{}{}: {} ({}), {} programs, {} findings, {} inconclusive, {:.1f} s, seed {}\n",
               scope, accepted, label_of(verdict),
               workload.is_interrupted() ? " (interrupted)" : "", printable(engine.name),
               printable(engine.version), grouped(result.programs), result.findings.size(),
               result.inconclusive.size(), stopwatch.seconds(), workload.seed);
  }
  if (results.empty())
    results.push_back({fmt::format("seed {}", workload.seed), verdict, "interrupted"});
  write_junit(report.junit, "loopcheck conform " + engine.name, results, stopwatch.seconds());
  return exit_code_of(verdict);
}

}  // namespace loopcheck::cli
