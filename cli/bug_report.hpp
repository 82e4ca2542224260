#pragma once

#include "cli/standalone.hpp"

// A finding for someone who has never heard of loopcheck.
namespace loopcheck::cli {

/// In Markdown. The note says how reliably it shows.
std::string bug_report(const engines::Engine& engine, const engines::Sighting& sighting,
                       const Standalone& standalone, const std::string& note);

}  // namespace loopcheck::cli
