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

/// The rules about the cost of promise jobs count as one, since in a large program a log cannot
/// tell them apart.
bool is_same_kind(Rule first, Rule second);

}  // namespace loopcheck::engines
