#pragma once

#include "properties/oracles/engine_log.hpp"

// Names the rule behind a log that no permitted order explains. Only the log is visible, so the
// blame is an inference from the permitted run that agrees with it for longest.
namespace loopcheck {

/// How a log parts from that run.
enum class Slip : std::uint8_t {
  /// The run's next line is nowhere in the rest of the log.
  Lost,
  /// Both lines come, in the other order.
  Swapped,
  /// The log has a line that the run has not.
  Extra,
  /// The log has such a line in place of one that is lost.
  Changed,
};

struct Departure {
  Slip slip = Slip::Lost;
  /// The events of the run that log the line that was due, and the line that came. Either is
  /// missing if the run has no such line.
  std::optional<std::size_t> due = {};
  std::optional<std::size_t> came = {};
};

/// The first `followed` lines of the run were matched, and `rest` is what is left of the log.
Departure find_departure(const Trace& nearest, std::size_t followed,
                         std::span<const std::string> rest);

/// Always a rule that a standard or a manual promises, and that has no waiver.
Rule broken_promise(const Trace& nearest, const Departure& departure, Profile profile, Entry entry);

/// The habit of Node's that keeps it from logging as another run does, which agrees with Node's run
/// for `followed` lines.
Rule broken_habit(const Trace& in_node, const Trace& other, std::size_t followed);

/// The rule that fixes an order, for a free rule or a habit that loosens or refines it.
Rule promise_behind(Rule rule);

/// For a process that does not end, although it logs nothing wrong.
Rule rule_for_a_hang(const Trace& nearest, Profile profile);

}  // namespace loopcheck
