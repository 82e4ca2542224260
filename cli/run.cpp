#include <fmt/core.h>

#include "cli/files.hpp"
#include "properties/optimized_scheduler.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {

int run(const ProgramOptions& options, bool optimized) {
  const LoadedProgram loaded(options);
  const RunOptions limited{.limits = options.limits};
  const Run result = optimized ? run_candidate(loaded.executable, loaded.profile,
                                               make_optimized_scheduler, limited)
                               : run_program(loaded.executable, loaded.profile,
                                             reference::make_pinned_scheduler, limited);
  // Part of the output of a program that is refused could be mistaken for all of it.
  loaded.require_supported(result);
  for (const std::string& log : result.trace.logs) fmt::print("{}\n", log);
  std::fflush(stdout);
  for (const std::string& diagnostic : result.diagnostics) fmt::print(stderr, "{}\n", diagnostic);
  loaded.explain_ending(result);
  return exit_code_of(result);
}

}  // namespace loopcheck::cli
