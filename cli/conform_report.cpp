#include "cli/conform_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/bug_report.hpp"
#include "model/syntax/print.hpp"
#include "properties/campaign/source_file.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::vector<std::string_view> ids_of(const RuleSet& rules) {
  std::vector<std::string_view> ids;
  for (const RuleInfo& info : rule_catalogue()) {
    if (rules[index_of(info.rule)]) ids.push_back(info.id);
  }
  return ids;
}

std::string waive_option(const RuleSet& rules) {
  return rules.none() ? "" : fmt::format(" --waive {}", fmt::join(ids_of(rules), ","));
}

class Reporter {
 public:
  Reporter(const ConformRun& run, std::filesystem::path out) : run_(run), out_(std::move(out)) {}

  ConformReport report() {
    add_heading();
    add_scope();
    std::string details = add_sightings();
    std::string notes = add_differences() + add_known();
    add_doubts();
    for (const std::string& doubt : report_.doubts) {
      notes += "No pass:  " + printable(doubt) + "\n";
      report_.tests.push_back({doubt.substr(0, doubt.find(':')), Verdict::Inconclusive, doubt});
    }
    add_records(json_, engine_, run_.options, result_);

    if (!report_.doubts.empty() || !result_.inconclusive.empty())
      report_.verdict = Verdict::Inconclusive;
    if (!result_.findings.empty()) report_.verdict = Verdict::Fail;
    json_["verdict"] = label_of(report_.verdict);
    report_.text = fmt::format(
        "{}{}{}{}{}: {} ({}), {}, {}, {} inconclusive, {:.1f} s, seed {}\n", details, report_.scope,
        notes, label_of(report_.verdict), workload_.is_interrupted() ? " (interrupted)" : "",
        printable(engine_.name), printable(engine_.version), counted(result_.programs, "program"),
        counted(result_.findings.size(), "finding"), result_.inconclusive.size(), run_.seconds,
        workload_.seed);
    report_.scope += notes;
    if (report_.tests.empty()) report_.tests.push_back({fmt::format("seed {}", workload_.seed)});
    report_.json = std::move(json_);
    return std::move(report_);
  }

 private:
  void add_heading() {
    json_ = {{"format", kReportFormat},
             {"verdict", nullptr},
             {"engine", engine_.name},
             {"runtime", engine_.runtime},
             {"version", engine_.version},
             {"profile", name_of(engine_.profile)},
             {"profile_was_chosen", workload_.generator.profile.has_value()},
             {"preload", request_.preload.empty() ? Json() : Json(request_.preload.string())},
             {"transform", request_.transform.empty() ? Json() : Json(request_.transform)},
             {"flags", request_.flags},
             {"packages", engine_.packages},
             {"replaced", engine_.replaced},
             {"fake_clock", engine_.has_fake_clock},
             {"synchronous", engine_.waivers.synchronous.any()},
             {"strict", request_.strict},
             {"seed", workload_.seed},
             {"programs", result_.programs},
             {"callbacks", result_.callbacks},
             {"seconds", run_.seconds},
             {"timeout", std::chrono::duration<double>(engine_.launch.patience).count()},
             {"inconclusive", result_.inconclusive.size()},
             {"interrupted", workload_.is_interrupted()},
             {"fresh_processes", result_.in_fresh_processes},
             {"most_search_runs", result_.most_search_runs},
             {"left_out", Json::object()},
             {"waivers", Json::array()},
             {"left_out_cases", run_.left_out_cases},
             {"skipped", run_.skipped}};
  }

  void add_scope() {
    setting_ = fmt::format("Engine:   {} ({})\nProfile:  {}{}\n", engine_.name, engine_.version,
                           name_of(engine_.profile), request_.strict ? ", with --strict" : "");
    if (!request_.preload.empty()) {
      setting_ += fmt::format(
          "Preload:  {}, which replaced {}{}\n", request_.preload.string(),
          engine_.replaced.empty() ? "nothing" : fmt::to_string(fmt::join(engine_.replaced, ", ")),
          engine_.has_fake_clock ? ", and has a fake clock" : "");
    }
    if (!request_.flags.empty())
      setting_ += fmt::format("Flags:    {}\n", fmt::join(request_.flags, " "));
    if (!request_.transform.empty()) setting_ += "Lowered:  " + request_.transform + "\n";
    if (!engine_.packages.empty())
      setting_ += fmt::format("Packages: {}\n", fmt::join(engine_.packages, ", "));
    if (engine_.waivers.synchronous.any())
      setting_ += "Waived:   microtasks between timers, since the clock is synchronous\n";
    for (const std::string_view rule : ids_of(engine_.waivers.rules)) {
      json_["waivers"].push_back(rule);
      setting_ += fmt::format("Waived:   {}, as asked\n", rule);
    }
    for (const auto& [feature, reason] : engine_.left_out) {
      json_["left_out"][info_of(feature).name] = reason;
      setting_ += fmt::format("Left out: {} ({})\n", info_of(feature).name, reason);
    }
    std::vector<std::string_view> habits;
    for (const RuleInfo& info : rule_catalogue()) {
      if (request_.strict || !info.profiles.has(engine_.profile) ||
          (info.waiver.empty() && !is_habit(info.rule)))
        continue;
      json_["waivers"].push_back(info.id);
      if (info.waiver.empty()) {
        habits.push_back(info.id);
      } else {
        setting_ += fmt::format("Waived:   {}. {}\n", info.id, info.waiver);
      }
    }
    if (!habits.empty())
      setting_ += fmt::format("Only with --strict: {}\n", fmt::join(habits, ", "));
    report_.scope = setting_ = printable(setting_);
    for (const std::string& note : run_.left_out_cases)
      report_.scope += "Left out: " + printable(note) + "\n";
  }

  /// The command with all that decides how the engine is judged, and nothing on which programs.
  std::string engine_command(std::string_view name = "conform") const {
    std::string command = fmt::format("loopcheck {} --engine {}", name, shell_word(engine_.name));
    if (!request_.binary.empty()) command += " --binary " + shell_word(request_.binary);
    if (!request_.preload.empty()) command += " --preload " + shell_word(request_.preload);
    for (const std::string& flag : request_.flags) command += " " + shell_word("--flag=" + flag);
    if (!request_.transform.empty()) command += " --transform " + shell_word(request_.transform);
    command += waive_option(request_.waived);
    if (workload_.generator.profile)
      command += fmt::format(" --profile {}", name_of(engine_.profile));
    if (workload_.timeout) command += fmt::format(" --timeout {}", workload_.timeout->count());
    return request_.strict ? command + " --strict" : command;
  }

  /// For a command that gets only the log, and not the preload.
  std::string leniency_options() const {
    return request_.strict ? " --strict"
                           : waive_option(engine_.waivers.rules) +
                                 (engine_.waivers.synchronous.any() ? " --synchronous" : "");
  }

  std::string replay_command(const Sighting& sighting, const std::string& file) const {
    if (sighting.observed.company == Company::None)
      return engine_command() + " " + shell_word(file);
    std::vector<std::string_view> without;
    without.reserve(engine_.left_out.size());
    for (const auto& [feature, reason] : engine_.left_out) without.push_back(info_of(feature).name);
    return fmt::format(
        "{} --seed {} --programs {} --shard {}/{}{}{}", engine_command(), workload_.seed,
        sighting.observed.company == Company::InTurn ? sighting.index + 1 : result_.end_index,
        workload_.shard.index, workload_.shard.count, without.empty() ? "" : " --without ",
        fmt::join(without, ","));
  }

  std::string describe(const Sighting& sighting, std::uint64_t count) const {
    const Assessment& assessment = sighting.assessment;
    std::string from = sighting.name.empty() ? "" : " from \"" + sighting.name + '"';
    if (!sighting.file.empty()) from = " from " + printable(sighting.file);
    if (assessment.verdict != Verdict::Fail)
      return fmt::format("INCONCLUSIVE{}: {}\n", from, printable(assessment.explanation));
    const Lines& expected = assessment.expected;
    std::string text = fmt::format(
        "FAIL {}\n{}\n\nThe {}{}, which stands for {}:\n{}\n{}",
        describe_rule(assessment.signature.rule), printable(assessment.explanation),
        sighting.test.entry == Entry::Module ? "ES module" : "program", from,
        counted(count, "failing program"), numbered_listing(print(sighting.test.program)),
        side_by_side(
            {"expected", expected}, {engine_.version, sighting.observed.lines},
            static_cast<std::size_t>(std::ranges::mismatch(expected, sighting.observed.lines).in1 -
                                     expected.begin())));
    return text + note_on(sighting);
  }

  static std::string note_on(const Sighting& sighting) {
    if (sighting.observed.company == Company::None)
      return sighting.is_intermittent ? "It does not fail on every run.\n" : "";
    return fmt::format("It showed only in a batch, {} {} in the same process.\n",
                       sighting.observed.company == Company::InTurn ? "after" : "beside",
                       counted(sighting.before.size(), "other program"));
  }

  /// Adds an entry to the list, and saves the program. Returns its description.
  std::string add_sighting(Json& list, const Sighting& sighting, std::uint64_t count) {
    const Assessment& assessment = sighting.assessment;
    const bool fails = assessment.verdict == Verdict::Fail;
    const Rule rule = fails ? assessment.signature.rule : Rule::ExactlyOnce;
    const std::string digest = digest_of(sighting.test);
    Json& json = list.emplace_back(Json{{"rule", fails ? Json(name_of(rule)) : Json()},
                                        {"program", print(sighting.test.program)},
                                        {"digest", digest},
                                        {"module", sighting.test.entry == Entry::Module},
                                        {"explanation", assessment.explanation},
                                        {"expected", assessment.expected},
                                        {"actual", sighting.observed.lines},
                                        {"version", engine_.version},
                                        {"count", count}});
    if (fails) {
      json["level"] = name_of(info_of(rule).level);
      json["symptom"] = name_of(assessment.signature.symptom);
      const Standalone standalone = standalone_of(engine_, request_.transform, sighting);
      json["standalone"] = {{"files", standalone.files}, {"command", standalone.command}};
      json["markdown"] = bug_report(engine_, sighting, standalone, note_on(sighting));
    }
    if (!sighting.name.empty()) json["name"] = sighting.name;
    if (sighting.is_partly_shrunk) json["partly_shrunk"] = true;
    if (sighting.is_intermittent) json["intermittent"] = true;
    if (sighting.observed.company != Company::None) json["after_programs"] = sighting.before.size();

    std::string text = describe(sighting, count);
    std::string log;
    for (const std::string& line : sighting.observed.lines) log += line + '\n';
    const std::string name =
        fmt::format("{}-{}", fails ? name_of(rule) : "inconclusive", digest.substr(0, 8));
    const auto as_case = [&](const std::string& file) {
      return as_corpus_case(
          sighting.test, rule,
          fmt::format("{} on {}.\n{}{}Replay:   {}", fails ? "Found" : "Not judged",
                      printable(engine_.version), note_on(sighting), setting_,
                      printable(replay_command(sighting, file))));
    };
    if (const auto saved = save_case(out_ / name, sighting.test.entry, as_case, log)) {
      const std::string log_file = std::filesystem::path(*saved).replace_extension(".log");
      json["file"] = saved->string();
      json["replay"] = replay_command(sighting, *saved);
      text += printable(
          fmt::format("Saved:   {}\nReplay:  {}\nExplain: loopcheck explain {} --log {}{} --html "
                      "failure.html\n",
                      saved->string(), replay_command(sighting, *saved), shell_word(*saved),
                      shell_word(log_file), leniency_options()));
      if (sighting.is_partly_shrunk)
        text += printable(fmt::format("Shrinking stopped early. To go on: {} {}\n",
                                      engine_command("shrink"), shell_word(*saved)));
    }
    report_.tests.push_back({name, assessment.verdict, assessment.explanation, text});
    return text;
  }

  std::string add_finding(const EngineFinding& finding) {
    std::string text = add_sighting(json_["failures"], finding.example, finding.count);
    report_.bug_reports.push_back(json_["failures"].back()["markdown"]);
    for (const EngineFinding& variant : finding.variants) {
      Json& variants = json_["failures"].back()["variants"];
      add_sighting(variants, variant.example, variant.count);
      report_.tests.pop_back();
      text += printable(fmt::format(
          "Also as: {}, in {}: {}\n", name_of(variant.example.assessment.signature.rule),
          counted(variant.count, "program"), variants.back().value("file", "not saved")));
    }
    report_.tests.back().details = text;
    return text + "\n";
  }

  std::string add_sightings() {
    constexpr std::size_t kMostUndecidedShown = 5;
    json_["failures"] = json_["undecided"] = Json::array();
    std::string text;
    for (const EngineFinding& finding : result_.findings) text += add_finding(finding);
    for (const Sighting& sighting :
         std::span(result_.inconclusive)
             .first(std::min(result_.inconclusive.size(), kMostUndecidedShown)))
      text += add_sighting(json_["undecided"], sighting, 1) + "\n";
    return text;
  }

  std::string add_differences() {
    json_["differences"] = json_["cut_at_a_waiver"] = Json::object();
    const auto line = [&](bool of_waivers, const char* key, std::string_view heading) {
      std::vector<std::string> parts;
      std::uint64_t total = 0;
      for (const auto& [rule, count] : result_.differences) {
        if (engine_.waivers.has(rule) != of_waivers) continue;
        json_[key][name_of(rule)] = count;
        parts.push_back(fmt::format("{} {}", name_of(rule), grouped(count)));
        total += count;
      }
      return total == 0 ? ""
                        : fmt::format("{}: {} ({})\n", heading, counted(total, "program"),
                                      fmt::join(parts, ", "));
    };
    return line(false, "differences",
                "Differs from Node in ways that nothing promises, which --strict shows") +
           line(true, "cut_at_a_waiver", "Followed only up to a waived rule");
  }

  std::string add_known() {
    json_["accepted"] = json_["gone"] = Json::array();
    json_["now_passing"] = result_.now_passing;
    std::string text;
    for (std::size_t index = 0; index < result_.known.size(); ++index) {
      const KnownOutcome& known = result_.known[index];
      Json entry = run_.baseline.findings[index];
      entry["count"] = known.count;
      const std::string name =
          printable(entry.at("rule").get<std::string>() +
                    (entry.contains("file") ? " (" + entry.value("file", "") + ")" : ""));
      text += known.is_gone ? fmt::format("Gone:     {} no longer fails as it did\n", name)
                            : fmt::format("Accepted: {}, by the baseline, in {}\n", name,
                                          counted(known.count, "program"));
      json_[known.is_gone ? "gone" : "accepted"].push_back(std::move(entry));
    }
    if (result_.now_passing > 0)
      text += fmt::format("Passed:   {} of the baseline's failing programs\n",
                          grouped(result_.now_passing));
    json_["races"] = result_.races;
    if (!result_.races.empty()) {
      text += fmt::format(
          "Races:    {} failed otherwise than in the baseline, and did as before when run again\n",
          counted(result_.races.size(), "program"));
    }
    const auto unjudged = std::ranges::count(result_.records, "", &Record::finding) -
                          std::ssize(result_.inconclusive);
    if (unjudged > 0)
      text += fmt::format("Left out: {} with no verdict, as in the baseline\n",
                          counted(static_cast<std::uint64_t>(unjudged), "program"));
    const bool is_stale = !json_["gone"].empty() || !result_.findings.empty();
    if (is_stale && !request_.baseline.empty() && !request_.updates_baseline) {
      text += printable(fmt::format("Update:   {} --baseline {} --update-baseline",
                                    engine_command(), shell_word(request_.baseline)));
      for (const std::filesystem::path& file : request_.files)
        text += " " + printable(shell_word(file));
      text += "\n";
    }
    return text;
  }

  void add_doubts() {
    std::vector<std::string>& doubts = report_.doubts;
    for (const std::string& note : run_.skipped) doubts.push_back(note);
    if (workload_.is_interrupted()) {
      doubts.emplace_back("interrupted");
    } else if (!result_.why_stopped.empty()) {
      doubts.push_back("the run stopped early: " + result_.why_stopped);
    } else if (result_.programs == 0) {
      doubts.emplace_back("no program ran");
    } else if (result_.callbacks == 0) {
      doubts.emplace_back("no callback ran, so no order was checked");
    }
    if (!request_.preload.empty() && engine_.replaced.empty() &&
        !engine_.preload_exports_something) {
      doubts.emplace_back(
          "the preload replaced no scheduling API and exports nothing: the engine's own were "
          "judged. "
          "A polyfill may need the engine's Promise deleted first");
    }
    if (const auto lost = run_.baseline.features_lost_by(engine_);
        !lost.empty() && !request_.updates_baseline)
      doubts.push_back(fmt::format("the engine lacks features that it had in the baseline: {}",
                                   fmt::join(lost, ", ")));
    json_["no_pass"] = doubts;
  }

  const ConformRun& run_;
  const std::filesystem::path out_;
  const EngineOptions& request_ = run_.request;
  const Engine& engine_ = run_.engine;
  const Workload& workload_ = run_.options.workload;
  const ConformResult& result_ = run_.result;
  /// The part of the scope that a reproducer repeats.
  std::string setting_;
  Json json_;
  ConformReport report_;
};

}  // namespace

std::string notice_of(const Sighting& sighting) {
  const std::string& explanation = sighting.assessment.explanation;
  const std::string program =
      sighting.name.empty() ? fmt::format("program {}", sighting.index) : '"' + sighting.name + '"';
  return printable(fmt::format("Found:    {} is broken in {}: {}\n",
                               name_of(sighting.assessment.signature.rule),
                               sighting.file.empty() ? program : sighting.file,
                               explanation.substr(0, explanation.find('\n'))));
}

ConformReport report_on(const ConformRun& run, const std::filesystem::path& out) {
  return Reporter(run, out).report();
}

}  // namespace loopcheck::cli
