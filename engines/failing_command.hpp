#pragma once

#include "engines/process.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck::engines {

/// A user's command that fails on some programs.
class FailingCommand {
 public:
  /// What tells one failure of the command from another.
  struct Failure {
    /// As waitpid gives it. Nothing for a hang.
    std::optional<int> status;
    /// What it said of the error, without the places, numbers and code that change as the program
    /// shrinks.
    std::string message;

    bool operator==(const Failure&) const = default;
  };

  /// `{}` stands for the file. Without a timeout, the limit scales with the longest that the
  /// command has taken to end.
  FailingCommand(Command command, std::optional<std::chrono::duration<double>> timeout,
                 const std::atomic<bool>* interrupted)
      : command_(std::move(command)), timeout_(timeout), interrupted_(interrupted) {}

  /// Nothing if it succeeds. `waits` is the time that the program's own timers take.
  std::optional<Failure> run(const TestCase& test, std::chrono::duration<double> waits);
  /// The end of the last run's stderr.
  const std::string& errors() const { return errors_; }

 private:
  Command command_;
  std::optional<std::chrono::duration<double>> timeout_;
  const std::atomic<bool>* interrupted_;
  ScratchFolder folder_;
  int runs_ = 0;
  std::chrono::duration<double> longest_run_{};
  std::string errors_;
};

}  // namespace loopcheck::engines
