#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <unordered_set>
#include <vector>

#include "model/run.hpp"
#include "reference/waivers.hpp"

namespace loopcheck::reference {

/// Readings of a real clock, in ms, just before and just after an engine started a timer.
struct MeasuredStart {
  double before;
  double after;
};

struct SearchOptions {
  /// Also hold the engine to Node's habits, and to the rules that browsers have a waiver for.
  bool strict = false;
  /// These hold although the search is strict.
  Waivers waivers = {};
  /// The program was not the first on its loop.
  bool warm_loop = false;
  /// Other programs ran on it meanwhile. They keep it alive, and share its lists of timers.
  bool shared_loop = false;
  /// For the program's timers, in the order they were started; may be empty.
  std::vector<MeasuredStart> timer_starts = {};
  Limits limits = {};
  /// Whether a replay records a detailed trace.
  bool detailed = false;
  /// Trace events and steps of the constraint solver, over all runs. About a second per 20 million.
  std::uint64_t budget = 60'000'000;
  /// The budget makes a verdict the same on every machine. This ends the search on a slow one.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  const std::atomic<bool>* interrupted = nullptr;
  /// Most logs need no waiver, and free jobs make a search long.
  bool first_tries_without_waivers = true;
};

/// What a search may spend on remembering where it has been. Past it, it goes there again.
inline constexpr std::size_t kSearchMemory = std::size_t{128} << 20;

/// Runs a program on the reference scheduler once for each way through its choices, depth first.
/// A run repeats the one before up to its last open choice, and takes the next option there.
class Explorer {
 public:
  struct Decision {
    Rule rule;
    std::size_t count;
    /// The options that are possible, the likeliest first; empty if that is all of them, in order.
    std::vector<std::size_t> options = {};
    std::size_t taken = 0;
  };
  using Path = std::vector<Decision>;

  Explorer(const Executable& executable, Profile profile, SearchOptions options)
      : executable_(executable), profile_(profile), options_(std::move(options)) {}

  /// The next run, or nothing once all ways are tried or the budget is spent. A run that reaches a
  /// state that an earlier one has covered ends as Stopped.
  std::optional<Run> next(RunOptions hooks = {});
  const Path& path() const { return path_; }
  /// Follows a path, and the likeliest options after it, to the end of the run. It has a budget
  /// of its own.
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
  bool has_budget();
  bool may_keep(std::size_t bytes);

  const Executable& executable_;
  Profile profile_;
  SearchOptions options_;
  Path path_;
  std::map<std::uint64_t, std::vector<Zone>> visited_;
  std::unordered_set<std::uint64_t> choices_reached_;
  std::size_t bytes_kept_ = 0;
  bool prunes_ = true;
  std::uint64_t runs_ = 0;
  std::uint64_t spent_ = 0;
  std::uint64_t spent_at_next_look_ = 0;
  bool is_out_of_time_ = false;
  bool is_exhausted_ = false;
  bool lost_a_run_ = false;
  bool depends_on_the_clock_ = false;
};

}  // namespace loopcheck::reference
