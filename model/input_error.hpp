#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace loopcheck {

/// A place in a source file, counted from 1 in lines and characters. Line 0 means "no place".
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// Input that is malformed, outside the language, or past a limit on its size.
class InputError : public std::runtime_error {
 public:
  InputError(Position where, const std::string& message)
      : std::runtime_error(message), position(where) {}

  Position position;
};

/// Refuses a construct that is valid JavaScript but outside the language, and says what to do.
[[noreturn]] inline void refuse(Position where, const std::string& what,
                                const std::string& advice) {
  throw InputError(where, what + " is not supported; " + advice);
}

}  // namespace loopcheck
