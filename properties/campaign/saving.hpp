#pragma once

#include <filesystem>
#include <functional>

#include "properties/campaign/compare.hpp"

namespace loopcheck {

inline constexpr const char* kFailureFolder = "loopcheck-failures";

void write_file(const std::filesystem::path& path, std::string_view text);

/// Saves a case as STEM.js or STEM.mjs, and the log beside it. If a file of that name holds
/// something else, the name gets a number. A failure is told on stderr, since the report still has
/// to be shown.
std::optional<std::filesystem::path> save_case(
    const std::filesystem::path& stem, Entry entry,
    const std::function<std::string(const std::string& path)>& text_for,
    std::optional<std::string_view> log = {});
/// The name comes from the rule and the text.
std::optional<std::filesystem::path> save_case(const std::filesystem::path& folder,
                                               const TestCase& test, Rule rule,
                                               std::string_view description);

}  // namespace loopcheck
