#include <fmt/format.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "engines/runner.hpp"
#include "model/syntax/parse.hpp"
#include "properties/campaign/workers.hpp"

namespace loopcheck::engines {
namespace {

constexpr std::string_view kRuntimeHarness =
#include "embedded/runtime.js.inc"
    ;

constexpr std::string_view kCompanyHarness =
#include "embedded/company.js.inc"
    ;

struct Outcome {
  HarnessReader reader;
  Finished process;
  /// Until the harness first answered.
  std::chrono::duration<double> start_up = {};
  /// Why the engine was not started, if it was not.
  std::string trouble = {};
};

/// Gives a program the end of its process.
void note_end(Observed& observed, const Finished& process) {
  constexpr std::size_t kMostErrorsShown = 1000;
  if (process.status == 0) return;
  const Breakdown breakdown{!process.status, process.status.value_or(0)};
  observed.detail = breakdown.describe("the process");
  observed.errors = process.errors.substr(process.errors.size() -
                                          std::min(process.errors.size(), kMostErrorsShown));
  if (breakdown.is_hang) {
    observed.end = End::Hung;
    return;
  }
  observed.exit_code = WEXITSTATUS(breakdown.status);
  // A shell script passes its command's signal on as 128 and the number.
  observed.end =
      WIFSIGNALED(breakdown.status) || observed.exit_code > 128 ? End::Crashed : End::Failed;
}

class RuntimeRunner final : public Runner {
 public:
  using Runner::Runner;

  Probe probe() override {
    const auto start = std::chrono::steady_clock::now();
    const Outcome outcome = run("probe", {});
    const Finished& process = outcome.process;
    Observed ending{.detail = "it printed none of the harness's output"};
    note_end(ending, process);
    return {outcome.reader.probed,
            process.status ? std::chrono::steady_clock::now() - start : outcome.start_up,
            !process.status && !process.ran_away,
            process.ran_away ? "it printed without end"
                             : ending.detail + ". Its stderr ends:\n" + ending.errors};
  }

  Observed run_alone(const Script& script) override { return observe("alone", {&script, 1})[0]; }

  std::vector<Observed> run_batch(std::span<const Script> scripts) override {
    // Windows are apart from each other, and need not wait their turn.
    std::vector<Observed> programs =
        launch_.has_windows ? run_overlapped(scripts) : observe("batch", scripts);
    for (Observed& program : programs) program.company = Company::InTurn;
    return programs;
  }

  std::vector<Observed> run_overlapped(std::span<const Script> scripts) override {
    Outcome outcome = run("overlapped", scripts);
    std::vector<Observed>& programs = outcome.reader.programs;
    if (outcome.reader.is_garbled || programs.size() != scripts.size())
      programs.assign(scripts.size(), {});
    if (outcome.reader.is_ready && !outcome.process.ran_away)
      note_end(programs.back(), outcome.process);
    for (Observed& program : programs) program.company = Company::Overlapped;
    return std::move(programs);
  }

 private:
  std::vector<Observed> observe(std::string_view mode, std::span<const Script> scripts) {
    Outcome outcome = run(mode, scripts);
    const Finished& process = outcome.process;
    std::vector<Observed>& programs = outcome.reader.programs;
    const bool has_begun = !programs.empty();
    programs.resize(std::clamp<std::size_t>(programs.size(), 1, scripts.size()));
    Observed& last = programs.back();
    if (mode == "alone" && has_begun) last.end = End::Finished;
    note_end(last, process);

    const auto cannot_tell = [](Observed& observed, std::string why) {
      observed.end = End::Undecided;
      observed.detail = std::move(why);
    };
    if (!outcome.trouble.empty()) {
      cannot_tell(last, outcome.trouble);
    } else if (process.ran_away && !outcome.reader.ran_away()) {
      cannot_tell(last, "the engine printed too much that is not the program's");
    } else if (last.end == End::Hung && !has_begun && !starts_in_time(scripts[0])) {
      cannot_tell(last, "the engine did not start in time; --timeout gives it longer");
    } else if (last.end == End::Failed && !has_begun) {
      cannot_tell(last, "the engine did not get to the program: " + last.detail);
    }
    for (Observed& program : programs) {
      if (!outcome.reader.is_garbled || program.end == End::Crashed) continue;
      program.lines.clear();
      cannot_tell(program, "other output cut into the program's");
    }
    return std::move(programs);
  }

  /// An engine that buffers its output shows nothing of a program that hangs. An empty program
  /// tells that from a slow start.
  bool starts_in_time(const Script& like) {
    const Script empty({parse(""), Profile::Ecmascript, like.entry});
    return run("alone", {&empty, 1}).process.status.has_value();
  }

  /// A JavaScript expression that loads the preload. `load` is `require`, if there is one.
  std::string preload_expression() const {
    const Preload& preload = launch_.preload;
    if (preload.path.empty()) return "{}";
    const std::string path = nlohmann::json(preload.path.string()).dump();
    // Shells take a path, apart from gjs.
    if (preload.is_module)
      return fmt::format("import(load || globalThis.imports ? \"file://{}\" : {})",
                         as_url_path(preload.path), path);
    return fmt::format("load ? load({}) : {}", path,
                       launch_.has_require ? "{}" : as_common_js(preload.text));
  }

  // A program that runs alone stays at the top level of its file, as it would be without a harness.
  // A transform gets all the programs of a process at once, and none of the harness.
  std::string programs_text(std::string_view mode, std::span<const Script> scripts) const {
    if (mode == "alone" && launch_.runs_at_the_top_level()) {
      return "checkedPrograms([]);\n" + transformed(*scripts[0].source);
    }
    std::string list;
    for (const Script& script : scripts) {
      list +=
          launch_.has_windows
              ? nlohmann::json(transformed(*script.source)).dump() + ",\n"
              : fmt::format(
                    "function (checkedConsole{}) {{\n{}}},\n",
                    mode == "overlapped" ? ", setTimeout, setInterval, process, __filename" : "",
                    *script.source);
    }
    list = "checkedPrograms([" + list + "]);\n";
    return launch_.has_windows ? list : transformed(list);
  }

  std::filesystem::path write_file(std::string_view mode, std::span<const Script> scripts,
                                   std::size_t most_records) const {
    std::chrono::milliseconds longest_waits{0};
    for (const Script& script : scripts) longest_waits = std::max(longest_waits, own_waits(script));
    const nlohmann::json job{{"mode", mode},
                             {"loadsLate", launch_.loads_late},
                             {"tellsTheEnd", !launch_.surround.after.empty()},
                             {"clockSteps", launch_.clock_steps},
                             {"smallFile", small_file_},
                             {"mostRecords", most_records},
                             {"silence", (patience / 4 + longest_waits).count()}};
    const bool is_at_the_top = mode == "alone" && launch_.runs_at_the_top_level();
    const bool is_module = is_at_the_top && scripts[0].entry == Entry::Module;
    const bool needs_import = is_module && !launch_.preload.path.empty();
    std::string opening;
    if (is_at_the_top && scripts[0].source->starts_with("\"use strict\""))
      opening = "\"use strict\";\n";
    // Bun takes a file that reads `this` for CommonJS, whatever its name, unless it exports.
    if (is_module && launch_.runs_modules) opening += "export {};\n";
    if (needs_import)
      opening += "import { createRequire as harnessRequire } from \"node:module\";\n";
    const std::string harness = fmt::format(
        "const checkedPrograms = (programs) => {{\n{}{}{}const load = {};\n"
        "runInRuntime({}, load, () => ({}), programs, this);\n}};\n",
        shared_harness(),
        mode == "probe"        ? probe_harness()
        : mode == "overlapped" ? kCompanyHarness
                               : "",
        kRuntimeHarness,
        needs_import ? "harnessRequire(import.meta.url)"
                     : "typeof require === \"function\" ? require : undefined",
        job.dump(), preload_expression());
    return folder_.write(is_module ? "program.mjs" : "program.cjs",
                         fmt::format("{}{}{}{}{}", opening, launch_.surround.before, harness,
                                     programs_text(mode, scripts), launch_.surround.after));
  }

  Outcome run(std::string_view mode, std::span<const Script> scripts) const {
    // Room for a program that polls, and so logs far more on a real clock.
    std::size_t most_records = 50'000;
    Watch watch{.patience = launch_.start_up_limit,
                .interrupted = launch_.interrupted,
                .later_patience = patience};
    for (const Script& script : scripts) {
      watch.later_patience = std::max(watch.later_patience, patience + 2 * own_waits(script));
      watch.most_bytes += 100 * script.events + 8 * script.bytes_logged;
      most_records += script.events;
    }
    watch.patience += watch.later_patience - patience;
    Outcome outcome{HarnessReader(most_records), {}};
    watch.on_output = [&, start = std::chrono::steady_clock::now()](std::string_view output) {
      const Pace pace = outcome.reader.read(output);
      if (pace == Pace::Advanced) outcome.start_up = std::chrono::steady_clock::now() - start;
      return pace;
    };
    try {
      const Command command =
          fill_in(launch_.command, "{}", write_file(mode, scripts, most_records));
      outcome.process = run_to_end(fill_in(command, "{settings}", settings_file_), folder_, watch);
    } catch (const TransformFailed& error) {
      if (mode == "probe") throw;
      outcome.process.status = 0;
      outcome.trouble = error.what();
    }
    return outcome;
  }

  ScratchFolder folder_;
  const std::string small_file_ = folder_.write("small", "");
  const std::string settings_file_ = folder_.write("settings", launch_.settings);
};

}  // namespace

std::unique_ptr<Runner> make_runtime_runner(const Launch& launch) {
  return std::make_unique<RuntimeRunner>(launch);
}

}  // namespace loopcheck::engines
