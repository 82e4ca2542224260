#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "properties/campaign/isolated.hpp"

namespace loopcheck {

/// Part `index` of `count`. The parts of a run add up to it exactly.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  /// The index of the case that is this shard's `position`th.
  std::uint64_t case_at(std::uint64_t position) const { return position * count + index; }
  std::uint64_t share_of(std::uint64_t programs) const {
    return programs / count + (index < programs % count ? 1 : 0);
  }
};

/// Which generated cases to run.
struct Workload {
  std::uint64_t seed = 0;
  /// Of all shards together. Without it, the run lasts for `duration`.
  std::optional<std::uint64_t> programs = {};
  std::chrono::duration<double> duration{5};
  Shard shard = {};
  unsigned jobs = 1;
  GeneratorOptions generator = {};
  /// The candidate is the optimized scheduler. Its typed API then gets a program of the cpp profile
  /// beside every fourth case, and rules that only the interpreter carries out do not count.
  bool is_of_the_optimized = false;
  /// How long one program may take, in place of the default.
  std::optional<std::chrono::duration<double>> timeout = {};
  /// Ends the run early once it is set.
  const std::atomic<bool>* interrupted = nullptr;

  bool has_typed_programs() const {
    return is_of_the_optimized && generator.profile.value_or(Profile::Core) == Profile::Core;
  }
  bool is_interrupted() const { return interrupted != nullptr && *interrupted; }
  Supervision supervision() const {
    return {timeout.value_or(Supervision().patience), interrupted};
  }
};

struct Totals {
  std::uint64_t programs = 0;
  std::uint64_t callbacks = 0;
  std::uint64_t inconclusive = 0;
  /// Those of the cpp profile that ran beside the cases.
  std::uint64_t typed_programs = 0;
  /// In how many programs each rule had an effect, and could have been broken.
  std::array<std::uint64_t, kRuleCount> exercised{};

  Totals& operator+=(const Totals& other);
  bool operator==(const Totals&) const = default;
};

struct CampaignResult {
  /// Of the cases up to and including a failure.
  Totals totals;
  /// The first case that failed, not yet shrunk, and its index.
  std::optional<TestCase> failure;
  std::uint64_t failure_index = 0;
  /// Set if the candidate crashed or hung on it.
  std::optional<Breakdown> breakdown;
};

/// Whether a program of this profile can show that the workload's candidate breaks the rule.
bool can_fail(Rule rule, Profile profile, const Workload& workload);

/// Compares the candidate with the reference on generated cases, up to the first failure. The
/// result does not depend on the number of jobs. Each job is a forked process.
CampaignResult run_campaign(const Workload& workload, const SchedulerFactory& candidate,
                            const std::function<void(const Totals&)>& on_progress = {});

}  // namespace loopcheck
