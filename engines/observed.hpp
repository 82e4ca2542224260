#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/process.hpp"
#include "properties/oracles/permitted.hpp"

namespace loopcheck::engines {

struct ObservedTimer {
  struct Moment {
    double time;
    /// Otherwise it fired.
    bool is_refresh;
    /// The time to which a fake clock was being advanced, if by a set amount.
    std::optional<double> advancing_to = {};
  };

  double delay;
  bool repeats;
  reference::MeasuredStart start;
  /// How many timer callbacks, each of which set the next, led to it.
  int nesting;
  /// Its delay was given as something other than a number.
  bool is_coerced;
  std::vector<Moment> moments = {};
  /// The last time to which such an advance went while the timer had yet to fire.
  std::optional<double> waited_through = {};
};

enum class End : std::uint8_t {
  Finished,
  /// The process ended with an exit code other than 0.
  Failed,
  Crashed,
  Hung,
  /// The harness could not tell whether more was to come.
  Undecided,
};

/// What else ran in a program's process.
enum class Company : std::uint8_t {
  None,
  /// Other programs, each after the last was over.
  InTurn,
  /// Other programs, at the same time.
  Overlapped,
};

/// What a real engine did with one program.
struct Observed {
  /// Of the program's own console.log, and nothing else that was printed.
  Lines lines = {};
  /// In the order they were started.
  std::vector<ObservedTimer> timers = {};
  End end = End::Undecided;
  int exit_code = 0;
  /// For an end other than Finished: what happened, and the last of stderr.
  std::string detail = "the harness did not see the program's end";
  std::string errors = {};
  Company company = Company::None;
  /// In company, an error was put down to it for which it has no listener.
  bool got_a_stray_error = false;
  /// A command may run a module's file as a script, and is then not held to a module's order.
  bool ran_as_script = false;
};

/// Picks the harness's records out of an engine's output, as it comes.
class HarnessReader {
 public:
  /// A program with more records than that is taken to have no end.
  explicit HarnessReader(std::size_t most_records = SIZE_MAX) : most_records_(most_records) {}

  /// The engine has advanced if a program began, or the probe answered.
  Pace read(std::string_view output);
  bool ran_away() const { return records_ > most_records_; }

  /// One that the harness saw to its end is Finished, and any other Undecided.
  std::vector<Observed> programs;
  /// The JSON of the probe's answer, if there was one.
  std::string probed;
  /// The harness has been reached, and prints the programs' records only at the end.
  bool is_ready = false;
  /// Something cut into a record, so that part of the output is unknown.
  bool is_garbled = false;

 private:
  void take(std::string_view record);

  std::size_t most_records_;
  std::size_t records_ = 0;
  /// From the last mark on, if its line is not complete yet.
  std::string partial_;
  /// Programs that run in turn number their timers together.
  std::size_t first_timer_ = 0;
  std::optional<double> advancing_to_;
};

}  // namespace loopcheck::engines
