#pragma once

#include <memory>
#include <span>

#include "engines/observed.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck::engines {

/// An engine that cannot be found, or that does not run the harness.
struct EngineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An engine that did not start in time, which says nothing about it.
struct EngineTooSlow : EngineError {
  using EngineError::EngineError;
};

/// The transform's command did not give a program. The message has its stderr.
struct TransformFailed : EngineError {
  using EngineError::EngineError;
};

struct Preload {
  /// Absolute, or empty.
  std::filesystem::path path = {};
  std::string text = {};
  bool is_module = false;
};

/// For an engine that runs its loop only inside some code, and until `checkedEnd` is fulfilled.
struct Surround {
  std::string_view before = {};
  std::string_view after = {};
};

struct Launch {
  /// `{}` stands for the program's file or, for a browser, for the page's address.
  Command command;
  Preload preload = {};
  /// A file that the engine needs: a browser in its fresh profile, and any other beside the
  /// program. `{settings}` in the command stands for that profile or file.
  std::string settings = {};
  Surround surround = {};
  /// Prints the file at `{}` as the engine is to get it.
  Command transform = {};
  const std::atomic<bool>* interrupted = nullptr;
  /// How long the engine may take to start, and then a program, on top of its own waits.
  std::chrono::milliseconds start_up_limit{30'000};
  std::chrono::milliseconds patience{5000};
  /// A library that puts off its jobs may give each a timer of its own.
  std::chrono::milliseconds time_per_job{0};
  /// Not known of a command, which may run every file as a script.
  bool runs_modules = false;

  // What the probe has found.
  bool has_require = false;
  /// The preload has to be waited for, so that a program starts from a task.
  bool loads_late = false;
  bool wraps = false;
  bool has_windows = false;
  /// For a fake clock, in turn: milliseconds for `advanceBy`, or 0 for `advance`.
  std::vector<int> clock_steps = {};

  /// Otherwise a program runs as the body of a function, or in a window.
  bool runs_at_the_top_level() const { return !loads_late && !wraps && !has_windows; }
};

/// A program as an engine gets it.
struct Script {
  explicit Script(const TestCase& test);

  /// Its `console` is the harness's.
  std::shared_ptr<const std::string> source;
  Entry entry;
  /// Of the pinned run, which the limits on time and output allow for.
  std::chrono::milliseconds duration;
  std::size_t events;
  std::int64_t jobs;
  std::size_t bytes_logged = 0;
  /// Whether it listens for the page to load, and so has to run while the page is parsed.
  bool waits_for_load;
};

struct Probe {
  /// JSON, or empty if the harness did not answer.
  std::string record;
  std::chrono::duration<double> start_up;
  /// Why it did not answer.
  bool timed_out;
  std::string trouble;
};

/// Runs programs on one engine, for one thread.
class Runner {
 public:
  explicit Runner(Launch launch) : patience(launch.patience), launch_(std::move(launch)) {}
  virtual ~Runner() = default;

  virtual Probe probe() = 0;
  /// With nothing run before it in its process, or for a browser in its iframe.
  virtual Observed run_alone(const Script& script) = 0;
  /// Several scripts in one process. If that ends early, so does the result, with the program that
  /// it ended in. The last one has the process's end.
  virtual std::vector<Observed> run_batch(std::span<const Script> scripts) = 0;
  /// Several scripts at the same time, with a result for each. If the process does not end well,
  /// the last has its end and the others are undecided if their logs were lost.
  virtual std::vector<Observed> run_overlapped(std::span<const Script> scripts) = 0;
  /// Makes the next program get a new process.
  virtual void restart() {}

  /// How long one program may take, on top of its own waits.
  std::chrono::milliseconds patience;

 protected:
  std::chrono::milliseconds own_waits(const Script& script) const {
    return script.duration + script.jobs * launch_.time_per_job;
  }
  /// The text as it is, if there is no transform.
  std::string transformed(const std::string& text) const;

  const Launch launch_;
};

std::unique_ptr<Runner> make_runtime_runner(const Launch& launch);
std::unique_ptr<Runner> make_browser_runner(const Launch& launch);

/// The part of the harness that every engine gets, and the part that only a probe needs.
std::string_view shared_harness();
std::string_view probe_harness();
/// JavaScript that runs a CommonJS script without `require`, and gives its exports.
std::string as_common_js(const std::string& text);
/// With all that is not plain in a URL escaped.
std::string as_url_path(const std::filesystem::path& path);

}  // namespace loopcheck::engines
