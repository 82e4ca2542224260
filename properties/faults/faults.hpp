#pragma once

#include <span>
#include <string_view>

#include "model/scheduler.hpp"

namespace loopcheck {

/// A scheduler with one deliberate mistake. Each is the reference with one step replaced, so the
/// production loop holds no trace of them, and the checker sees only another scheduler.
struct Fault {
  std::string_view name;
  /// The rule that it breaks, and that a report has to blame.
  Rule rule;
  std::string_view description;
  /// It needs unusual sizes or times, and so a longer reproducer is fine.
  bool is_rare;
  SchedulerFactory factory;
};

/// Those that a default run of `verify` has to catch.
std::span<const Fault> faults();
/// Those that need a history of several steps, which is work for the fuzzer.
std::span<const Fault> deep_faults();
const Fault* fault_named(std::string_view name);

}  // namespace loopcheck
