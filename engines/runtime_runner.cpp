#include <fmt/core.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "engines/runner.hpp"

namespace loopcheck::engines {
namespace {

constexpr std::string_view kRuntimeHarness =
#include "embedded/runtime.js.inc"
    ;

void note_end(Observed& observed, const Finished& process) {
  if (!process.status) {
    observed.end = End::Hung;
    observed.detail = "the process did not end";
  } else if (WIFSIGNALED(*process.status)) {
    observed.end = End::Crashed;
    observed.detail = fmt::format("the process was killed by signal {}", WTERMSIG(*process.status));
  } else {
    observed.end = WEXITSTATUS(*process.status) == 0 ? End::Finished : End::Failed;
    observed.detail =
        fmt::format("the process ended with exit code {}", WEXITSTATUS(*process.status));
  }
  if (observed.end != End::Finished && !process.errors.empty())
    observed.detail += ". Its stderr ends:\n" + process.errors;
}

class RuntimeRunner final : public Runner {
 public:
  explicit RuntimeRunner(Launch launch) : launch_(std::move(launch)) {}

  std::string probe() override {
    const Finished process = run("probe", {}, "", Entry::Script, 4 * patience);
    Observed ending;
    note_end(ending, process);
    return process.output + ending.detail;
  }

  Observed run_alone(const std::string& source, Entry entry) override {
    const Finished process = run("alone", {}, source, entry, patience);
    std::vector<Observed> programs = read_harness_output(process.output);
    programs.resize(1);
    note_end(programs[0], process);
    return std::move(programs[0]);
  }

  std::vector<Observed> run_batch(std::span<const std::string> sources) override {
    constexpr std::chrono::milliseconds kPerProgram(100);
    const Finished process =
        run("batch", sources, "", Entry::Script, patience + kPerProgram * sources.size());
    std::vector<Observed> programs = read_harness_output(process.output);
    programs.resize(std::clamp<std::size_t>(programs.size(), 1, sources.size()));
    for (Observed& program : programs) program.was_batched = true;
    return programs;
  }

 private:
  // The program stays at the top level of its file, where it would be without a harness.
  Finished run(std::string_view mode, std::span<const std::string> sources,
               const std::string& program, Entry entry, std::chrono::milliseconds limit) const {
    const nlohmann::json job{
        {"mode", mode}, {"preload", launch_.preload.string()}, {"sources", sources}};
    const bool needs_import = entry == Entry::Module && !launch_.preload.empty();
    const std::string text = fmt::format(
        "{}{}(() => {{\n{}{}runInRuntime({}, {});\n}})();\n{}",
        program.starts_with("\"use strict\"") ? "\"use strict\";\n" : "",
        needs_import ? "import { createRequire as harnessRequire } from \"node:module\";\n" : "",
        shared_harness(), kRuntimeHarness, job.dump(),
        needs_import ? "harnessRequire(import.meta.url)"
                     : "typeof require === \"function\" ? require : undefined",
        program);
    const std::string file =
        folder_.write(entry == Entry::Module ? "program.mjs" : "program.cjs", text);
    return run_to_end(fill_in(launch_.command, "{}", file), folder_, limit, launch_.interrupted);
  }

  Launch launch_;
  ScratchFolder folder_;
};

}  // namespace

std::unique_ptr<Runner> make_runtime_runner(const Launch& launch) {
  return std::make_unique<RuntimeRunner>(launch);
}

std::string_view shared_harness() {
  return
#include "embedded/observe.js.inc"
      ;
}

}  // namespace loopcheck::engines
