#pragma once

#include "model/run.hpp"

namespace loopcheck {

/// Carries out a program of the cpp profile by calls of the typed C++ API, with no part of the
/// interpreter. The trace has only logs. A form that has no counterpart in C++ is refused.
Run run_typed(const Program& program, const Limits& limits);

}  // namespace loopcheck
