#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/conform_report.hpp"
#include "properties/campaign/source_file.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

std::optional<std::string> why_it_cannot_run(const LoadedProgram& loaded, const Engine& engine) {
  const bool is_for_any = loaded.profile_is_a_guess || loaded.profile == Profile::Ecmascript;
  if (!is_for_any && loaded.profile != engine.profile)
    return fmt::format("it is for the {} profile", name_of(loaded.profile));
  if (loaded.executable.entry == Entry::Module && !engine.launch.runs_at_the_top_level())
    return "it is a module, and the preload starts the programs";
  try {
    require_profile(loaded.executable, engine.profile);
  } catch (const InputError& error) {
    return error.what();
  }
  const Run pinned =
      run_program(loaded.executable, engine.profile, reference::make_pinned_scheduler);
  loaded.require_supported(pinned);
  return engines::why_it_cannot_run(loaded.program, pinned, engine);
}

/// A folder of stored cases may hold some for other engines. Any other file was meant to be run.
void read_programs(ConformRun& run) {
  const std::vector<std::filesystem::path>& named = run.request.files;
  for (const std::filesystem::path& path : cases_in(named)) {
    if (run.options.workload.is_interrupted()) throw Interrupted{};
    const LoadedProgram loaded({.file = path.string()});
    const std::optional<std::string> reason = why_it_cannot_run(loaded, run.engine);
    if (!reason) {
      run.options.programs.emplace_back(
          path.string(), TestCase{loaded.program, run.engine.profile, loaded.executable.entry});
      continue;
    }
    const bool is_stored_case = loaded.directives.profile && !loaded.directives.rules.empty();
    (is_stored_case && std::ranges::count(named, path) == 0 ? run.left_out_cases : run.skipped)
        .push_back(fmt::format("{}: {}", path.string(), *reason));
  }
  if (!named.empty() && run.options.programs.empty()) {
    throw UsageError("loopcheck: no program can run on this engine; " +
                     printable((run.skipped.empty() ? run.left_out_cases : run.skipped)[0]));
  }
}

ConformRun prepare(const EngineOptions& options, const BaselineFile& baseline, Workload workload) {
  baseline.fill_in(options, workload);
  Engine engine = engine_for(options, workload.generator.profile, workload);
  baseline.require_same(engine);
  for (const FeatureInfo& info : feature_catalogue()) {
    if (options.without.has(info.feature) && info.profiles.has(engine.profile))
      engine.left_out.emplace(info.feature, kLeftOutByOption);
  }
  baseline.leave_out_the_same(engine, options.updates_baseline);
  Baseline known = baseline.for_run(engine, workload, options.strict);
  ConformRun run{
      options, baseline, std::move(engine), {workload, options.strict, {}, std::move(known)}};
  if (options.has_jobs) run.options.runners = workload.jobs;
  read_programs(run);
  return run;
}

int update_baseline(const std::filesystem::path& path, const ConformReport& report) {
  if (!report.doubts.empty()) {
    fmt::print(stderr, "loopcheck: {} was left as it is, since the run is not whole\n",
               path.string());
    return exit_code_of(report.verdict);
  }
  replace_file(path, to_text(report.json));
  fmt::print(stderr, "Updated {}\n", path.string());
  return kPass;
}

}  // namespace

Engine engine_for(const EngineOptions& options, std::optional<Profile> profile,
                  const Workload& workload) {
  Engine engine = find_engine({options.engine, options.binary, options.preload, options.flags,
                               options.transform, options.waived, profile, workload.timeout,
                               workload.interrupted});
  if (options.strict && engine.waivers.any())
    throw UsageError(
        "loopcheck: --strict takes no waivers, and the preload has some or a synchronous clock");
  return engine;
}

int conform(const EngineOptions& options, const Workload& workload, const ReportOptions& report) {
  std::vector<std::filesystem::path> inputs = cases_in(options.files);
  inputs.insert(inputs.end(), {options.baseline, options.preload, options.binary});
  require_safe_output("--junit", report.junit, inputs);
  if (options.updates_baseline && options.baseline == "-")
    throw UsageError("loopcheck: --update-baseline needs the baseline in a file");
  const BaselineFile baseline(options.baseline);
  const Stopwatch stopwatch;
  std::optional<ConformRun> run;
  try {
    run.emplace(prepare(options, baseline, workload));
  } catch (const Interrupted&) {
    fmt::print(stderr, "loopcheck: interrupted before any program ran\n");
    return kInconclusive;
  } catch (const EngineTooSlow& error) {
    fmt::print(stderr, "INCONCLUSIVE: {}\n", printable(error.what()));
    return kInconclusive;
  }
  {
    ProgressLine progress;
    run->options.on_progress = [&](const std::string& text) {
      if (progress.is_due()) progress.show(text);
    };
    run->options.on_failure = [&](const Sighting& sighting) {
      progress.interrupt(notice_of(sighting));
    };
    run->result = engines::conform(run->engine, run->options);
    run->options.on_progress = {};
    run->options.on_failure = {};
  }
  run->seconds = stopwatch.seconds();

  const ConformReport outcome = report_on(*run, report.out);
  if (report.markdown) fmt::print("{}", fmt::join(outcome.bug_reports, "\n"));
  fmt::print(report.markdown ? stderr : stdout, "{}",
             report.json ? to_text(outcome.json) : outcome.text);
  const int exit_code = options.updates_baseline ? update_baseline(options.baseline, outcome)
                                                 : exit_code_of(outcome.verdict);
  return with_junit(
      exit_code, report.junit,
      {"loopcheck conform " + run->engine.name, outcome.tests, run->seconds, outcome.scope});
}

}  // namespace loopcheck::cli
