#pragma once

#include "model/sources.hpp"

namespace loopcheck {

/// What one engine or library does not promise.
struct Waivers {
  RuleSet rules = {};
  /// The sources that a synchronous fake clock runs, with no microtasks between their callbacks.
  std::bitset<kSourceCount> synchronous = {};

  bool has(Rule rule) const { return rules[index_of(rule)]; }
  bool any() const { return rules.any() || synchronous.any(); }
  /// Jobs need not run before the next task.
  bool puts_off_jobs() const { return has(Rule::MicrotasksBeforeMacrotasks) || has(Rule::Drain); }
  void make_synchronous(Source source) { synchronous.set(static_cast<std::size_t>(source)); }
  bool is_synchronous(Source source) const { return synchronous[static_cast<std::size_t>(source)]; }
};

}  // namespace loopcheck
