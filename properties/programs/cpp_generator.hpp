#pragma once

#include "properties/programs/generate.hpp"
#include "properties/programs/random.hpp"

namespace loopcheck {

Program generate_cpp_program(Random& random, const GeneratorOptions& options);

}  // namespace loopcheck
