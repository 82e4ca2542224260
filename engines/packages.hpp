#pragma once

#include <map>

#include "engines/runner.hpp"

namespace loopcheck::engines {

/// The user's own scripts that a command names, each with its text.
std::map<std::string, std::string> scripts_of(const Command& command);

/// The name and version of each installed npm package that the preload or the transform names.
std::vector<std::string> packages_behind(const Launch& launch);

}  // namespace loopcheck::engines
