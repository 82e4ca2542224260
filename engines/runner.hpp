#pragma once

#include <memory>
#include <span>

#include "engines/observed.hpp"
#include "engines/process.hpp"

namespace loopcheck::engines {

/// An engine that cannot be found, or that does not run the harness.
struct EngineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Launch {
  /// `{}` stands for the program's file or, for a browser, for the page's address.
  Command command;
  /// Absolute, or empty.
  std::filesystem::path preload = {};
  /// For a browser: a file to write into its fresh profile, at `{profile}`.
  std::string preferences = {};
  const std::atomic<bool>* interrupted = nullptr;
};

/// Runs programs on one engine, for one thread.
class Runner {
 public:
  virtual ~Runner() = default;

  /// The harness's output when asked what the engine has.
  virtual std::string probe() = 0;
  /// With nothing run before it in its process, or for a browser in its iframe.
  virtual Observed run_alone(const std::string& source, Entry entry) = 0;
  /// Several scripts in one process. If that ends early, so does the result, with the program that
  /// it ended in.
  virtual std::vector<Observed> run_batch(std::span<const std::string> sources) = 0;
  /// Makes the next program get a new process.
  virtual void restart() {}

  /// How long one program may take.
  std::chrono::milliseconds patience{5000};
};

std::unique_ptr<Runner> make_runtime_runner(const Launch& launch);
std::unique_ptr<Runner> make_browser_runner(const Launch& launch);

/// The part of the harness that every engine gets.
std::string_view shared_harness();

}  // namespace loopcheck::engines
