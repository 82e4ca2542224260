#pragma once

#include <map>

#include "engines/conform.hpp"

// A finding for someone who has never heard of loopcheck.
namespace loopcheck::cli {

/// What shows the finding without our harness.
struct Standalone {
  /// By name. They belong in the preload's folder.
  std::map<std::string, std::string> files;
  /// For a shell.
  std::string command;
};

/// `transform` is that option as the user gave it.
Standalone standalone_of(const engines::Engine& engine, const std::string& transform,
                         const engines::Sighting& sighting);

/// In Markdown. The note says how reliably it shows.
std::string bug_report(const engines::Engine& engine, const engines::Sighting& sighting,
                       const Standalone& standalone, const std::string& note);

}  // namespace loopcheck::cli
