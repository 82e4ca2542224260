#pragma once

#include <map>
#include <vector>

#include "model/run.hpp"

namespace loopcheck::reference {

/// Readings of a real clock, in ms, just before and just after an engine started a timer.
struct MeasuredStart {
  double before;
  double after;
};

/// The rules that an engine may depart from unless checking is strict: those with a waiver, and
/// those that only Node's source backs.
RuleSet relaxable_rules();

struct SearchOptions {
  RuleSet relaxed = relaxable_rules();
  /// The program was not the first on its loop.
  bool warm_loop = false;
  /// For the program's timers, in the order they were started; may be empty.
  std::vector<MeasuredStart> timer_starts = {};
  Limits limits = {};
  /// Whether a replay records a detailed trace.
  bool detailed = false;
  /// Trace events and steps of the constraint solver, over all runs. About a second per 20 million.
  std::uint64_t budget = 60'000'000;
};

/// Runs a program on the reference scheduler once for each way through its choices, depth first.
/// A run repeats the one before up to its last open choice, and takes the next option there.
class Explorer {
 public:
  struct Decision {
    Rule rule;
    /// The options that are possible, the likeliest first.
    std::vector<std::size_t> options;
    std::size_t taken = 0;
  };
  using Path = std::vector<Decision>;

  Explorer(const Executable& executable, Profile profile, SearchOptions options)
      : executable_(executable), profile_(profile), options_(std::move(options)) {}

  /// The next run, or nothing once all ways are tried or the budget is spent. A run that reaches a
  /// state that an earlier one has covered ends as Stopped.
  std::optional<Run> next(RunOptions hooks = {});
  const Path& path() const { return path_; }
  /// Follows a path, and the likeliest options after it, to the end of the run.
  Run replay(Path path);

  /// Whether every way has been followed to its end.
  bool is_complete() const { return is_exhausted_ && !lost_a_run_; }
  /// Whether a run read the clock other than in a busy wait, which makes its output depend on how
  /// fast the engine is.
  bool depends_on_the_clock() const { return depends_on_the_clock_; }
  std::uint64_t runs() const { return runs_; }

 private:
  friend class SearchEnvironment;
  /// The least gaps between the instants of a state, row by row.
  using Zone = std::vector<Millis>;

  Run run(RunOptions hooks);

  const Executable& executable_;
  Profile profile_;
  SearchOptions options_;
  Path path_;
  std::map<std::uint64_t, std::vector<Zone>> visited_;
  bool prunes_ = true;
  std::uint64_t runs_ = 0;
  std::uint64_t spent_ = 0;
  bool is_exhausted_ = false;
  bool lost_a_run_ = false;
  bool depends_on_the_clock_ = false;
};

}  // namespace loopcheck::reference
