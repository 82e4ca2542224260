#pragma once

#include "properties/generator/generate.hpp"
#include "properties/random.hpp"

namespace loopcheck {

Program generate_cpp_program(Random& random, const GeneratorOptions& options);

}  // namespace loopcheck
