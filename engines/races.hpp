#pragma once

#include "properties/programs/generate.hpp"

namespace loopcheck::engines {

/// Small programs that start a timer, a request or a message, and then work until it is ready, with
/// jobs and immediates waiting. Random programs meet such a race only by luck, so a fault in one
/// would come and go from run to run, and be missing from a baseline.
std::vector<TestCase> race_programs(const GeneratorOptions& options);

}  // namespace loopcheck::engines
