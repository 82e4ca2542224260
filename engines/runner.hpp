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

struct Launch {
  /// `{}` stands for the program's file or, for a browser, for the page's address.
  Command command;
  /// Absolute, or empty.
  std::filesystem::path preload = {};
  /// For a browser: a file to write into its fresh profile, at `{profile}`.
  std::string preferences = {};
  const std::atomic<bool>* interrupted = nullptr;
  /// How long the engine may take to start, and then a program, on top of its own waits.
  std::chrono::milliseconds start_up_limit{30'000};
  std::chrono::milliseconds patience{5000};
  /// Not known of a command, which may run every file as a script.
  bool runs_modules = false;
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
  const Launch launch_;
};

std::unique_ptr<Runner> make_runtime_runner(const Launch& launch);
std::unique_ptr<Runner> make_browser_runner(const Launch& launch);

/// The part of the harness that every engine gets, and the part that only a probe needs.
std::string_view shared_harness();
std::string_view probe_harness();

}  // namespace loopcheck::engines
