#pragma once

#include <map>

#include "engines/conform.hpp"

namespace loopcheck::cli {

/// What shows a finding without our harness.
struct Standalone {
  /// By name. They belong in the preload's folder.
  std::map<std::string, std::string> files;
  /// For a shell.
  std::string command;
};

/// `transform` is that option as the user gave it.
Standalone standalone_of(const engines::Engine& engine, const std::string& transform,
                         const engines::Sighting& sighting);

/// Then the order alone shows nothing, and the files log how long each timer waited.
bool is_about_timing(const engines::Sighting& sighting);

}  // namespace loopcheck::cli
