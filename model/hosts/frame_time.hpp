#pragma once

#include "model/vm/compiler/executable.hpp"

namespace loopcheck {

/// A frame's time differs from run to run. It cannot show in the output if a callback only keeps it
/// in variables, asks for its type, and compares it for equality with another such time.
bool may_show_its_argument(const Program& program, const FunctionCode& callback);

}  // namespace loopcheck
