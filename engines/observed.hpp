#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "properties/permitted.hpp"

namespace loopcheck::engines {

struct ObservedTimer {
  double delay;
  bool repeats;
  reference::MeasuredStart start;
  std::vector<double> fired_at = {};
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

/// What a real engine did with one program.
struct Observed {
  Lines lines;
  /// In the order they were started.
  std::vector<ObservedTimer> timers;
  End end = End::Undecided;
  /// For an end other than Finished: the exit code or signal, and the last of stderr.
  std::string detail;
  bool was_batched = false;
};

/// Splits a harness's output into that of each program. One that the harness saw to its end is
/// Finished, and any other Undecided.
std::vector<Observed> read_harness_output(std::string_view output);

/// The harness's own lines start with this, and go on as a JSON array.
inline constexpr char kRecordMark = '\x1e';

}  // namespace loopcheck::engines
