#pragma once

#include <map>

#include "engines/runner.hpp"
#include "properties/generator/features.hpp"

namespace loopcheck::engines {

struct EngineRequest {
  /// A known engine, or a command in which `{}` stands for the file to run.
  std::string name;
  std::string binary = {};
  std::filesystem::path preload = {};
  std::optional<Profile> profile = {};
  const std::atomic<bool>* interrupted = nullptr;
};

/// An engine that has been found, and asked what it has.
struct Engine {
  std::string name;
  std::string version;
  Profile profile = Profile::Ecmascript;
  bool is_browser = false;
  bool has_fake_clock = false;
  /// Whether several programs can share a process.
  bool can_batch = false;
  /// The features of its profile that are not generated for it, each with the reason.
  std::map<Feature, std::string> left_out;
  Launch launch;

  std::unique_ptr<Runner> make_runner() const {
    return is_browser ? make_browser_runner(launch) : make_runtime_runner(launch);
  }
};

/// Throws EngineError.
Engine find_engine(const EngineRequest& request);

}  // namespace loopcheck::engines
