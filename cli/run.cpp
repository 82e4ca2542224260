#include <fmt/format.h>

#include "cli/commands.hpp"
#include "properties/subjects/optimized_scheduler.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {

int run(const ProgramOptions& options, bool optimized) {
  const LoadedProgram loaded(options);
  const auto run_as = [&](Profile profile) {
    const RunOptions limited{.limits = options.limits};
    return optimized
               ? run_candidate(loaded.executable, profile, make_optimized_scheduler, limited)
               : run_program(loaded.executable, profile, reference::make_pinned_scheduler, limited);
  };
  Run result = run_as(loaded.profile);
  if (loaded.profile_is_a_guess && result.ending != Ending::OverBudget) {
    Run in_node = run_as(Profile::Node);
    const bool only_node_can =
        result.ending == Ending::Refused && in_node.ending != Ending::Refused;
    if (only_node_can ||
        (result.ending != Ending::Refused && in_node.trace.logs != result.trace.logs)) {
      fmt::print(stderr,
                 "{}: note: ran as {}. The file does not decide its profile, and --profile {} "
                 "would differ\n",
                 loaded.source.name, only_node_can ? "node" : "browser",
                 only_node_can ? "browser" : "node");
    }
    if (only_node_can) result = std::move(in_node);
  }
  // Part of the output of a program that is refused could be mistaken for all of it.
  loaded.require_supported(result);
  for (const std::string& log : result.trace.logs) fmt::print("{}\n", log);
  std::fflush(stdout);
  for (const std::string& diagnostic : result.diagnostics) fmt::print(stderr, "{}\n", diagnostic);
  loaded.explain_ending(result);
  return exit_code_of(result);
}

}  // namespace loopcheck::cli
