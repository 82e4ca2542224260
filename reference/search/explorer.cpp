#include "reference/search/explorer.hpp"

#include <utility>

#include "reference/reference.hpp"
#include "reference/search/lenient_node.hpp"
#include "reference/search/search_environment.hpp"
#include "reference/search/waived_jobs.hpp"

namespace loopcheck::reference {

bool Explorer::has_budget() {
  constexpr std::uint64_t kEffortBetweenLooks = 50'000;
  if (prunes_ && spent_ >= spent_at_next_look_) {
    spent_at_next_look_ = spent_ + kEffortBetweenLooks;
    is_out_of_time_ = std::chrono::steady_clock::now() > options_.deadline ||
                      (options_.interrupted != nullptr && *options_.interrupted);
  }
  return spent_ <= options_.budget && !(prunes_ && is_out_of_time_);
}

bool Explorer::may_keep(std::size_t bytes) {
  constexpr std::size_t kBytesPerEntry = 96;
  bytes_kept_ += bytes + kBytesPerEntry;
  return bytes_kept_ <= kSearchMemory;
}

Run Explorer::run(RunOptions hooks) {
  hooks.limits = options_.limits;
  return run_program(
      executable_, profile_,
      [this](Host& host, Profile profile) -> std::unique_ptr<Scheduler> {
        auto environment = std::make_unique<SearchEnvironment>(*this);
        if (loosens_jobs(options_.waivers))
          return make_waiving_scheduler(host, profile, std::move(environment));
        if (profile == Profile::Node && !options_.strict)
          return std::make_unique<LenientNodeScheduler>(host, std::move(environment));
        if (profile == Profile::Node)
          return std::make_unique<StrictNodeScheduler>(host, std::move(environment));
        return make_scheduler(host, profile, std::move(environment));
      },
      hooks);
}

std::optional<Run> Explorer::next(RunOptions hooks) {
  if (runs_ > 0) {
    while (!path_.empty() && path_.back().taken + 1 == path_.back().count) path_.pop_back();
    is_exhausted_ = path_.empty();
    if (is_exhausted_ || !has_budget()) return std::nullopt;
    ++path_.back().taken;
  }
  ++runs_;
  Run result = run(std::move(hooks));
  // Starting and stopping a run takes about as long as this many events.
  constexpr std::uint64_t kCostOfARun = 300;
  spent_ +=
      kCostOfARun + result.trace.events.size() + static_cast<std::uint64_t>(result.steps) / 16;
  lost_a_run_ |= result.ending == Ending::OverBudget || result.ending == Ending::Refused;
  return result;
}

Run Explorer::replay(Path path) {
  std::swap(path, path_);
  prunes_ = false;
  const std::uint64_t spent = std::exchange(spent_, 0);
  Run result = run({.detailed = options_.detailed});
  spent_ = spent;
  prunes_ = true;
  std::swap(path, path_);
  return result;
}

}  // namespace loopcheck::reference
