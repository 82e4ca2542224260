#pragma once

#include "model/vm/blueprint.hpp"

namespace loopcheck {

/// Built-ins that are written in JavaScript, because they call back or await. The script adds to
/// `exports`, and may use `internal`. Its frames do not show in a trace.
class Library {
 public:
  Library(std::string_view source, Intrinsic helpers);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() = default;

  const Program program;
  const Executable executable;
  /// What the script sees as `internal`.
  const Intrinsic internal;
  /// Of the object that holds the exports.
  const Blueprint exports{nullptr};
};

/// Runs the script, the first time.
Object& exports_of(Realm& realm, const Library& library);

/// What every library may use.
const Blueprint& library_helpers();

}  // namespace loopcheck
