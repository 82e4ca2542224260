#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/rules.hpp"

namespace loopcheck {

/// The newest version of the corpus format, which docs/corpus.md describes.
inline constexpr int kCaseFormat = 1;

/// What the `// @` comments of a file say.
struct Directives {
  std::optional<Profile> profile = {};
  std::vector<Rule> rules = {};
  /// The output in the pinned order.
  std::vector<std::string> expected = {};
  int exit_code = 0;
};

/// Throws InputError at a malformed or misspelt directive. Comments such as `// @param` are left
/// alone.
Directives read_directives(std::string_view source);

std::string write_case(std::string_view description, const Directives& directives,
                       std::string_view program);

}  // namespace loopcheck
