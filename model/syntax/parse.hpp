#pragma once

#include <cstddef>
#include <string_view>

#include "model/syntax/program.hpp"

namespace loopcheck {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;
/// Brackets, blocks, functions and operators inside one another.
inline constexpr unsigned kMaxNesting = 1000;
/// The height of the syntax tree, to which each link of `a + b + c` or `p.then().then()` adds.
inline constexpr unsigned kMaxTreeHeight = 4096;

/// Parses the bytes of a source file. Throws InputError.
Program parse(std::string_view source);

}  // namespace loopcheck
