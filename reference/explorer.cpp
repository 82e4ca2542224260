#include "reference/explorer.hpp"

#include "reference/reference.hpp"
#include "reference/search_environment.hpp"

namespace loopcheck::reference {

RuleSet relaxable_rules() {
  static const RuleSet rules = [] {
    RuleSet found;
    for (const RuleInfo& info : rule_catalogue())
      found[index_of(info.rule)] = !info.waiver.empty() || info.level == Level::Observed;
    return found;
  }();
  return rules;
}

Run Explorer::run(RunOptions hooks) {
  hooks.limits = options_.limits;
  return run_program(
      executable_, profile_,
      [this](Host& host, Profile profile) {
        return make_scheduler(host, profile, std::make_unique<SearchEnvironment>(*this));
      },
      hooks);
}

std::optional<Run> Explorer::next(RunOptions hooks) {
  if (runs_ > 0) {
    while (!path_.empty() && path_.back().taken + 1 == path_.back().options.size())
      path_.pop_back();
    is_exhausted_ = path_.empty();
    if (is_exhausted_ || spent_ > options_.budget) return std::nullopt;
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
  Run result = run({.detailed = options_.detailed});
  prunes_ = true;
  std::swap(path, path_);
  return result;
}

}  // namespace loopcheck::reference
