#pragma once

#include <set>
#include <string>

#include "model/rules.hpp"
#include "model/syntax/program.hpp"

namespace loopcheck::engines {

/// What tells one bug of an engine from another: the rule, and the scheduling APIs that its
/// smallest program needs.
struct Cause {
  Cause(Rule broken, const Program& program);

  /// Whether a failure with this other cause, shrunk or not, may well be the same bug.
  bool explains(const Cause& other) const;

  Rule rule;
  std::set<std::string> apis;
};

}  // namespace loopcheck::engines
