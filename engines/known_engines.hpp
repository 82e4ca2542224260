#pragma once

#include "engines/runner.hpp"

namespace loopcheck::engines {

inline constexpr std::string_view kEngineNames =
    "node, bun, deno, qjs, jsc, spidermonkey, gjs, workerd, chromium, firefox";

struct KnownEngine {
  /// Empty for a command of the user's.
  std::string_view name;
  std::vector<std::string> programs;
  /// Ecmascript for a shell, which has whatever its build was given.
  Profile profile;
  /// The user's flags go before the last.
  Command arguments;
  std::string_view settings = {};
  Surround surround = {};
  /// It refuses far more timers than this at once, on purpose.
  int most_timers = INT32_MAX;
};

/// The engine of that name, or a command in which `{}` stands for the file. Throws EngineError.
KnownEngine engine_named(const std::string& text);

}  // namespace loopcheck::engines
