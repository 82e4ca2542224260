#pragma once

#include <set>
#include <string>

#include "properties/oracles/log_blame.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck::engines {

/// How a failure shows. The first four are those of Slip.
enum class Symptom : std::uint8_t {
  Lost,
  Swapped,
  Extra,
  Changed,
  EarlyTimer,
  Exit,
  Crash,
  Hang,
  LateTimer
};

std::string_view name_of(Symptom symptom);
std::optional<Symptom> symptom_named(std::string_view name);

/// What tells one fault of an engine from another. A rule and a set of APIs do not: a `finally`
/// that is early and one that never calls back have both in common.
struct Signature {
  using Traits = std::set<std::string>;

  Signature() = default;
  /// `nearest` is the permitted run that agrees with the engine for longest.
  Signature(Symptom how, Rule broken, const TestCase& test, const Trace& nearest,
            const Departure& departure);

  /// Whether another failure shows in the same way, in the same kind of work, and in a program that
  /// has all that this one has. So this one has to be shrunk, and the other need not be.
  bool explains(const Signature& other) const;
  /// Whether this is lost work, and the other a hang, as when the work was to clear an interval.
  bool may_lead_to(const Signature& other) const;
  /// Whether two shrunk failures need the same particular API or way to call it, however they show.
  bool is_akin_to(const Signature& other) const;

  Symptom symptom = Symptom::Lost;
  Rule rule = Rule::ExactlyOnce;
  /// The APIs, and the unusual ways to call them, in the program.
  Traits needs;
  /// The kinds of work that led to the line that was due, and to the one that came.
  Traits behind_due;
  Traits behind_came;
  /// For a fault that may need a long delay, or a long queue.
  double longest_delay = 0;
  std::size_t works = 0;
  /// The program has no timer, I/O or message, so no clock or other thread can change its order.
  bool is_timeless = false;
};

}  // namespace loopcheck::engines
