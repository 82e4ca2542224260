#pragma once

#include <rapidcheck.h>

#include <ostream>

#include "properties/programs/generate.hpp"

namespace loopcheck {

/// Our generator with our shrinker attached; RapidCheck's own combinators shrink trees badly.
rc::Gen<TestCase> test_cases(const GeneratorOptions& options);

std::ostream& operator<<(std::ostream& out, const TestCase& test);

}  // namespace loopcheck
