#pragma once

#include <filesystem>

#include "properties/campaign/campaign.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/kit/failure.hpp"

// Runs programs on a loop that may crash or hang, and shrinks what fails.
namespace loopcheck::kit {

struct Isolation {
  /// A process that already has other threads would lose them by forking, and its loop may need
  /// them. There the loop runs in the process itself.
  static bool is_possible();

  bool forks = is_possible();
  /// In place of the default time after which a loop has hung.
  std::optional<std::chrono::duration<double>> timeout = {};
  const std::atomic<bool>* interrupted = nullptr;
  /// Drops what the loop writes to stderr.
  bool is_quiet = false;
  /// Asked where the loop has run: whether a check of the user's own has failed there.
  std::function<bool()> has_own_failure = [] { return false; };
};

/// As try_on and result_of.
Result try_apart(const CheckedLoop& loop, const TestCase& test, const Isolation& isolation);

struct Failure {
  TestCase test;
  Result result;
};

/// The same failure, in as small a program as shows it within ten seconds.
Failure shrink_failure(const CheckedLoop& loop, Failure failure, const Isolation& isolation);

/// Saves it as a corpus case, and returns the path.
std::optional<std::filesystem::path> save_failure(const Failure& failure,
                                                  const std::filesystem::path& folder);

struct Plan {
  std::vector<Area> areas;
  std::uint64_t seed = 0;
  /// Of random programs, which take turns with all the fixed ones. Without it, `duration` counts.
  std::optional<std::uint64_t> programs = {};
  std::chrono::duration<double> duration = {};
  unsigned jobs = 1;
};

struct Survey {
  std::uint64_t programs = 0;
  std::uint64_t callbacks = 0;
  /// Programs without a verdict, and why the last of them had none.
  std::uint64_t discarded = 0;
  std::string why_discarded;
  /// The first one, shrunk.
  std::optional<Failure> failure;

  /// Empty if it checked enough to pass.
  std::string why_inconclusive() const;
};

Survey survey(const CheckedLoop& loop, const Plan& plan, const Isolation& isolation);

/// Checks that the reference prints what a stored case expects, and that the loop keeps the rules
/// on it. Throws UsageError if the file is no program.
Failure replay(const CheckedLoop& loop, ProgramOptions options, const Isolation& isolation);

}  // namespace loopcheck::kit
