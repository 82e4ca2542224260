#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/scheduler.hpp"
#include "model/vm/compiler/executable.hpp"

namespace loopcheck {

/// The budgets of one run. docs/language.md states the defaults.
struct Limits {
  /// Instructions of the interpreter.
  std::int64_t steps = 200'000'000;
  /// Microtasks and ticks in a row, with no task between them.
  std::int64_t jobs = 1'000'000;
  std::int64_t tasks = 1'000'000;
  /// Bytes allocated, the trace included. Nothing is freed until the run ends.
  std::int64_t memory = std::int64_t{1} << 30;
};

inline constexpr std::size_t kMaxCallDepth = 10'000;
/// Calls that pass through a built-in such as forEach, which use the C++ stack.
inline constexpr std::size_t kMaxNativeDepth = 400;
inline constexpr std::size_t kMaxStringLength = std::size_t{1} << 26;

/// One console.log, with the parts that each engine words in its own way.
struct Logged {
  std::string_view text;
  /// The part of `text` from its first object to its last; empty if it has none.
  std::string_view objects;
  /// The messages of the errors that the engine itself has made so far.
  std::span<const std::string> engine_messages;
};

struct RunOptions {
  Limits limits = {};
  /// Also record calls, returns and listeners.
  bool detailed = false;
  /// Sees each log as it is made, and may stop the run by returning false.
  std::function<bool(const Logged&)> on_log = {};
  /// The same for each piece of work as it begins.
  std::function<bool(WorkId)> on_begin = {};
};

enum class Ending : std::uint8_t {
  Finished,
  /// A throw that nothing handled ended the process.
  Uncaught,
  /// By process.exit.
  Exited,
  /// The program reached something outside the language.
  Refused,
  OverBudget,
  /// By RunOptions::on_log or on_begin, or by the scheduler throwing Stop.
  Stopped,
};

struct Stop {};

/// A budget that ran out is never a pass.
enum class Verdict : std::uint8_t { Pass, Fail, Inconclusive };

struct Run {
  Trace trace;
  Ending ending = Ending::Finished;
  /// Unless it finished: why not, and where.
  std::string message;
  Position position;
  /// Of the process, if it ran to its end.
  int exit_code = 0;
  /// What a real host would write to stderr.
  std::vector<std::string> diagnostics;
  /// How often the scheduler had the program's own code run, after the script.
  std::size_t callbacks = 0;
  std::int64_t steps = 0;
  /// How often the interpreter itself threw, for a call of a non-function and the like, or let such
  /// a mistake pass.
  std::size_t runtime_errors = 0;

  /// What the program depends on that a real engine need not share, if anything.
  std::string_view why_inexact;
  /// Each engine has its own way to print an object or a function. Ours is Node's.
  bool logs_an_object = false;

  bool ran_to_its_end() const {
    return ending == Ending::Finished || ending == Ending::Uncaught || ending == Ending::Exited;
  }
};

/// Throws InputError for an unknown global, a clash of declarations and the like.
Executable compile(const Program& program, Entry entry);
Executable compile(const Program&& program, Entry entry) = delete;

/// Throws InputError at the first name that the profile lacks.
void require_profile(const Executable& executable, Profile profile);

/// The profile, if the program uses a name that tells it.
std::optional<Profile> profile_decided_by_names(const Executable& executable);

/// Runs a program on a new scheduler. The executable has to be valid for the profile.
Run run_program(const Executable& executable, Profile profile, const SchedulerFactory& factory,
                const RunOptions& options = {});

}  // namespace loopcheck
