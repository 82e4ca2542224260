#include "properties/shrink.hpp"

#include <fmt/core.h>

#include "cli/files.hpp"
#include "cli/report.hpp"
#include "engines/process.hpp"
#include "model/syntax/print.hpp"

namespace loopcheck::cli {
namespace {

/// Nothing if the command succeeds on the program as it is.
std::optional<TestCase> shrink_in_child(const TestCase& test, const std::string& command_text) {
  using namespace engines;
  Command command = split_words(command_text);
  const std::optional<std::filesystem::path> program =
      command.empty() ? std::nullopt : find_program(command[0]);
  if (!program || command_text.find("{}") == std::string::npos) {
    throw UsageError("loopcheck: --command needs a program that exists, and {} for the file");
  }
  command[0] = *program;
  const ScratchFolder folder;
  const auto status_on = [&](const TestCase& candidate) {
    const std::string text =
        write_case("", {.profile = candidate.profile}, print(candidate.program));
    const std::string file =
        folder.write(candidate.entry == Entry::Module ? "case.mjs" : "case.js", text);
    return run_to_end(fill_in(command, "{}", file), folder, std::chrono::seconds(3), nullptr)
        .status;
  };
  const std::optional<int> status = status_on(test);
  if (status == 0) return std::nullopt;
  return loopcheck::shrink(test,
                           [&](const TestCase& smaller) { return status_on(smaller) == status; });
}

}  // namespace

int shrink(const ProgramOptions& program, const std::string& fault, const std::string& command,
           const std::filesystem::path& out) {
  const LoadedProgram loaded(program);
  const SchedulerFactory candidate = candidate_scheduler(fault);
  const TestCase test{loaded.program, loaded.profile, loaded.executable.entry};
  std::optional<TestCase> shrunk;
  if (!command.empty()) {
    shrunk = shrink_in_child(test, command);
  } else if (compare(test, candidate).violation) {
    shrunk = shrink_failure(test, candidate).test;
  }
  if (!shrunk)
    throw UsageError(loaded.source.name +
                     ": error: the program does not fail, so there is nothing to shrink");

  // The program may crash this process too, so it is shown before it is run here.
  fmt::print("{}", print(shrunk->program));
  std::fflush(stdout);
  const std::optional<Violation> violation =
      command.empty() ? compare(*shrunk, candidate).violation : std::nullopt;
  const Rule rule = violation ? violation->rule : Rule::ExactlyOnce;
  const std::string description = violation
                                      ? "Shrunk from a program that broke this rule."
                                      : "Shrunk from a program that caused a crash or a hang.";
  const auto saved =
      save_case(out, rule, shrunk->entry, as_corpus_case(*shrunk, rule, description));
  if (saved) fmt::print(stderr, "Saved: {}\n", saved->string());
  return saved ? kPass : kBadInput;
}

}  // namespace loopcheck::cli
