#pragma once

#include <optional>
#include <span>
#include <string>

#include "engines/observed.hpp"

// What the measured times of a program's timers show, apart from their order.
namespace loopcheck::engines {

struct Mistiming {
  Rule rule;
  std::string explanation;
};

std::optional<Mistiming> early_timer(std::span<const ObservedTimer> timers, Profile profile,
                                     const Waivers& waivers);

/// Nothing else makes a fake clock move, so any lateness on one is its own.
std::optional<Mistiming> late_on_a_fake_clock(std::span<const ObservedTimer> timers,
                                              Profile profile);

/// For a program that does little work. A busy machine can still be the cause,
/// so the answer counts only if it is the same on every try.
std::optional<Mistiming> late_on_a_real_clock(std::span<const ObservedTimer> timers,
                                              Profile profile);

}  // namespace loopcheck::engines
