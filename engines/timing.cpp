#include "engines/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "properties/oracles/invariants.hpp"

namespace loopcheck::engines {
namespace {

/// Node itself is often up to 1 ms early by performance.now().
constexpr double kTolerance = 2;
/// HTML's least delay, for a timer that is set from a task nested deeper than kFreeNesting.
constexpr double kClamp = 4;
constexpr int kFreeNesting = 5;

double delay_of(const ObservedTimer& timer, Profile profile) {
  return static_cast<double>(coerced_delay(timer.delay, profile));
}

// A repeat is measured from the interval's start, since browsers catch up after a late one.
std::optional<Mistiming> early_firing(const ObservedTimer& timer, Profile profile) {
  const double delay = delay_of(timer, profile);
  const bool is_clamped =
      profile == Profile::Browser && timer.nesting > kFreeNesting && delay < kClamp;
  double start = timer.start.before;
  double due = start + (is_clamped ? kClamp : delay);
  Rule rule = is_clamped ? Rule::NestingClamp : Rule::TimerNotEarly;
  if (profile == Profile::Node && (timer.is_coerced || std::isnan(timer.delay) || timer.delay < 1))
    rule = Rule::NodeDelayCoercion;
  if (profile == Profile::Browser && timer.is_coerced && !is_clamped) rule = Rule::DelayCoercion;
  bool is_waiting = true;
  for (const auto& [time, is_refresh, advancing_to] : timer.moments) {
    // A clock that runs a timer too soon may still tell it its own time.
    if (!is_refresh && timer.delay >= 1 &&
        advancing_to.value_or(due) < due - (is_clamped ? kClamp : 0)) {
      return Mistiming{
          rule,
          fmt::format(
              "a timer that had to wait {:g} ms fired in an advance to {:g} ms after its start",
              due - start, *advancing_to - start)};
    }
    if (!is_refresh && time < due - kTolerance) {
      return Mistiming{
          rule, fmt::format("a timer that had to wait {:g} ms{} fired after {:.1f} ms", due - start,
                            rule == Rule::Refresh ? " from its refresh" : "", time - start)};
    }
    if (!is_refresh) {
      is_waiting = timer.repeats;
      if (timer.repeats) due += delay;
    } else if (!timer.repeats && (!is_waiting || time < due - kTolerance)) {
      // Node itself may fire a timer at once that was due when it was refreshed, and restarts an
      // interval from before the callback that refreshed it.
      start = time;
      due = start + delay;
      rule = Rule::Refresh;
      is_waiting = true;
    }
  }
  return std::nullopt;
}

struct Lateness {
  double millis;
  double delay;
  int nesting;

  Mistiming blamed_on(Rule rule, std::string_view more = "") const {
    return {rule, fmt::format("a timer of {:g} ms fired {:.0f} ms late{}", delay, millis, more)};
  }
};

/// Of each timer's first firing, the least first.
std::vector<Lateness> latenesses(std::span<const ObservedTimer> timers, Profile profile) {
  std::vector<Lateness> all;
  for (const ObservedTimer& timer : timers) {
    if (timer.moments.empty() || timer.moments[0].is_refresh) continue;
    const double delay = delay_of(timer, profile);
    all.push_back({timer.moments[0].time - timer.start.after - delay, delay, timer.nesting});
  }
  std::ranges::sort(all, {}, &Lateness::millis);
  return all;
}

// Many zero timers that are not nested all wait as long as the clamp, and a longer one is on time.
bool is_clamped_too_soon(const std::vector<Lateness>& all) {
  constexpr std::ptrdiff_t kEnoughTimers = 8;
  const auto is_plain_zero = [](const Lateness& timer) {
    return timer.delay == 0 && timer.nesting == 0;
  };
  return std::ranges::count_if(all, is_plain_zero) >= kEnoughTimers && all.front().millis < 1 &&
         std::ranges::find_if(all, is_plain_zero)->millis > kClamp - 0.5;
}

}  // namespace

std::optional<Mistiming> early_timer(std::span<const ObservedTimer> timers, Profile profile,
                                     const Waivers& waivers) {
  if (waivers.has(Rule::TimerNotEarly)) return std::nullopt;
  for (ObservedTimer timer : timers) {
    if (waivers.has(Rule::NestingClamp)) timer.nesting = 0;
    std::optional<Mistiming> early = early_firing(timer, profile);
    if (early && !waivers.has(early->rule)) return early;
  }
  return std::nullopt;
}

std::optional<Mistiming> late_on_a_fake_clock(std::span<const ObservedTimer> timers,
                                              Profile profile) {
  for (const ObservedTimer& timer : timers) {
    // A clock may round a delay up, raise it to 1 ms, and in a browser clamp it.
    const double least = profile == Profile::Browser && timer.nesting > 0 ? kClamp : 1;
    const double most = std::max({std::ceil(timer.delay), delay_of(timer, profile), least});
    if (!timer.moments.empty() && !timer.moments[0].is_refresh &&
        timer.waited_through >= timer.start.after + most) {
      return Mistiming{
          Rule::TimerNotLate,
          fmt::format("a timer of {:g} ms did not fire in an advance to {:g} ms after its start",
                      timer.delay, *timer.waited_through - timer.start.after)};
    }
  }
  const std::vector<Lateness> all = latenesses(timers, profile);
  if (all.empty() || all.back().millis <= (profile == Profile::Browser ? kClamp : kTolerance))
    return std::nullopt;
  return all.back().blamed_on(Rule::TimerNotLate, " by the fake clock");
}

std::optional<Mistiming> late_on_a_real_clock(std::span<const ObservedTimer> timers,
                                              Profile profile) {
  constexpr double kPunctual = 25;
  constexpr double kLate = 100;
  const std::vector<Lateness> all = latenesses(timers, profile);
  if (profile == Profile::Browser && is_clamped_too_soon(all))
    return Mistiming{Rule::NestingClamp, "each zero timer waited 4 ms, although none was nested"};
  if (all.empty() || all.front().millis > kPunctual || all.back().millis < kLate)
    return std::nullopt;
  return all.back().blamed_on(Rule::TimerNotLate, ", while another was on time");
}

}  // namespace loopcheck::engines
