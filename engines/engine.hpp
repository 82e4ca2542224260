#pragma once

#include <map>

#include "engines/runner.hpp"
#include "properties/programs/features.hpp"

namespace loopcheck::engines {

struct EngineRequest {
  /// A known engine, or a command in which `{}` stands for the file to run.
  std::string name;
  std::string binary = {};
  std::filesystem::path preload = {};
  Command flags = {};
  /// A command that prints the file at `{}`, lowered.
  std::string transform = {};
  RuleSet waived = {};
  std::optional<Profile> profile = {};
  /// How long the engine may take to start, and a program to end.
  std::optional<std::chrono::duration<double>> timeout = {};
  const std::atomic<bool>* interrupted = nullptr;
};

/// An engine that has been found, and asked what it has.
struct Engine {
  /// As the user gave it.
  std::string name;
  /// What it turned out to be, such as "bun"; for an unknown runtime, its command's file name.
  std::string runtime;
  std::string version;
  Profile profile = Profile::Ecmascript;
  /// Of the npm packages that the preload and the transform name, such as "jsdom 29.1.1".
  std::vector<std::string> packages;
  Waivers waivers;
  bool is_browser = false;
  bool has_fake_clock = false;
  /// The most timers or immediates that a program may queue at once.
  int most_queued_tasks = INT32_MAX;
  /// Whether several programs can share a process.
  bool can_batch = false;
  /// Whether they can also run there at the same time.
  bool can_overlap = false;
  /// The APIs that the preload replaced, added or removed.
  std::vector<std::string> replaced;
  bool preload_exports_something = false;
  /// The features that are not generated for it, each with the reason.
  std::map<Feature, std::string> left_out;
  /// Those of them that it cannot run, as against those that were left out by choice.
  Features unavailable;
  Launch launch;

  std::unique_ptr<Runner> make_runner() const {
    return is_browser ? make_browser_runner(launch) : make_runtime_runner(launch);
  }
};

/// With the program looked up. Throws EngineError, which names the option.
Command command_from(std::string_view option, const std::string& text);

/// Throws EngineError, or EngineTooSlow.
Engine find_engine(const EngineRequest& request);

}  // namespace loopcheck::engines
