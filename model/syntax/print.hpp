#pragma once

#include <string>

#include "model/syntax/program.hpp"

namespace loopcheck {

/// JavaScript that parses back to an equal program, and that a real engine runs unchanged.
std::string print(const Program& program);

std::string string_literal(std::u16string_view text);

}  // namespace loopcheck
