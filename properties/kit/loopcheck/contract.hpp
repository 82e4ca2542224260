#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace loopcheck {

/// What a loop promises. An adapter gives it as `static Contract contract()`. Every rule that it
/// does not loosen stays in force.
struct Contract {
  enum Profile : std::uint8_t { Core, Browser, Node };

  /// Whose rules the loop follows.
  Profile profile = Core;
  /// Timers with the same deadline, to within the precision, may fire in any order.
  bool unordered_ties = false;
  bool unordered_tasks = false;
  /// A delay counts from the last time that the loop read its clock, and not from the call.
  bool cached_clock = false;
  /// A timer may be early or late by less than this.
  std::chrono::microseconds precision = std::chrono::milliseconds(1);
  /// Programs with a longer delay are left out.
  std::chrono::milliseconds longest_delay = std::chrono::milliseconds::max();
  /// Nothing is queued before `run` but one callback, which then queues the rest.
  bool starts_in_a_callback = false;
  /// Ids of rules, as `loopcheck rules` lists them.
  std::vector<std::string> waived = {};
};

}  // namespace loopcheck
