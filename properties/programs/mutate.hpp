#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "properties/programs/generate.hpp"

// Structure-aware mutation for fuzzing. An input is a program's text with a `// @profile` line.
namespace loopcheck {

/// What a libFuzzer target returns.
inline constexpr int kKeepInput = 0;
inline constexpr int kRejectInput = -1;

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline std::size_t copy_text(const std::string& text, std::uint8_t* out) {
  return text.copy(reinterpret_cast<char*>(out), text.size());
}

/// Nothing if the input is not a valid program. It is a module if it cannot be a script.
std::optional<TestCase> parse_input(std::string_view input);
/// The same, but quick for a text that was read or made before. A tree that was made may differ
/// from what its text parses as, so a failure has to be confirmed with parse_input.
std::optional<TestCase> read_input(std::string_view input);

/// The result is a valid program of at most `most_bytes`, or empty if none fits. An input that is
/// not valid gives way to a generated one.
std::string mutate(std::string_view input, std::uint64_t seed, std::size_t most_bytes,
                   const GeneratorOptions& options);
std::string cross_over(std::string_view first, std::string_view second, std::uint64_t seed,
                       std::size_t most_bytes, const GeneratorOptions& options);

}  // namespace loopcheck
