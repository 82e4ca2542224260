#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "model/scheduler.hpp"
#include "reference/waivers.hpp"

namespace loopcheck::reference {

/// A reading of Node's whole-millisecond timer clock, plus a delay.
struct Instant {
  /// The value on the virtual clock.
  Millis pinned = 0;
  /// For a search, in which the value of each reading is unknown.
  std::uint32_t reading = 0;
  Millis offset = 0;

  Instant operator+(Millis delay) const { return {pinned + delay, reading, offset + delay}; }
};

/// The clock and the choices of a reference scheduler. This class pins them all: time is virtual,
/// and no rule leaves anything open. The search for permitted orders overrides it.
class Environment {
 public:
  virtual ~Environment() = default;

  Micros now() const { return now_; }
  void spend(Micros duration) { now_ += duration; }
  void wait_until(Micros time) { now_ = std::max(now_, time); }
  virtual void program_read_clock(ClockRead /*read*/) {}

  /// Whether the scheduler is to offer every order that the rule permits.
  virtual bool leaves_open(Rule /*rule*/) const { return false; }
  virtual const Waivers& waivers() const {
    static constexpr Waivers kNone;
    return kNone;
  }
  /// Picks one of `count` ways to go on. Where the rule is not left open, that is the first.
  virtual std::size_t choose(Rule /*rule*/, std::size_t /*count*/) { return 0; }
  /// As choose, for a trait of an engine, which is the same throughout a run.
  virtual std::size_t choose_once(Rule /*rule*/, std::size_t /*count*/) { return 0; }
  /// Whether other programs have run on this loop before.
  virtual bool loop_is_warm() const { return false; }
  virtual bool loop_is_shared() const { return false; }

  /// The whole milliseconds that the program's busy waits prove to have passed.
  virtual Millis least_elapsed() const { return 0; }
  /// `starts_timer` is set if the program is starting a new timer.
  virtual Instant read_timer_clock(bool /*starts_timer*/) { return {now_ / kMicrosPerMilli}; }
  /// The earliest of the deadlines, the first one in a tie, unless none has been reached at
  /// `time`. After a wait, one has.
  virtual std::optional<std::size_t> first_due(std::span<const Instant> deadlines, Instant time,
                                               bool /*waited*/) {
    const auto earliest = std::ranges::min_element(deadlines, {}, &Instant::pinned);
    if (earliest == deadlines.end() || earliest->pinned > time.pinned) return std::nullopt;
    return static_cast<std::size_t>(earliest - deadlines.begin());
  }
  /// Says that all that can still happen depends only on `state` and on how the instants relate.
  /// A search stops here if it has been here before.
  virtual void reached_state(std::uint64_t /*state*/, std::span<const Instant> /*instants*/) {}
  /// The same for a scheduler that has no clock, just before it makes a choice.
  virtual void reached_choice(std::uint64_t /*state*/) {}

 private:
  Micros now_ = 0;
};

}  // namespace loopcheck::reference
