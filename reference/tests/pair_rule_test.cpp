#include "reference/pair_rule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace loopcheck::reference {
namespace {

std::vector<WorkId> sorted(std::vector<WorkId> timers) {
  std::ranges::sort(timers);
  return timers;
}

TEST(PairRule, PermitsExactlyTheTimersThatWaitForNoOther) {
  std::mt19937 random(1);
  PairRule rule(false);
  std::map<WorkId, PairRule::Wait> waits;
  for (WorkId timer = 0; timer < 20'000; ++timer) {
    const Millis least = static_cast<Millis>(random() % 6);
    waits[timer] = {least, random() % 4 == 0 ? least + 3 : least, timer, timer};
    rule.add(timer, waits[timer]);
    while (waits.size() > random() % 12 + 1) {
      const auto gone = std::next(waits.begin(), static_cast<int>(random() % waits.size()));
      rule.remove(gone->first);
      waits.erase(gone);
    }
    std::vector<WorkId> expected;
    for (const auto& later : waits) {
      if (std::ranges::none_of(waits, [&](const auto& earlier) {
            return earlier.first < later.first &&
                   earlier.second.most_delay <= later.second.least_delay;
          }))
        expected.push_back(later.first);
    }
    ASSERT_EQ(sorted(rule.permitted()), expected);
  }
}

// In Node, A of 20 ms, then B of 10 ms and C of 20 ms, can fire as A C B.
TEST(PairRule, WithListsATimerMayFollowOnFromAnOlderOneOfItsDelay) {
  for (const bool keeps_lists : {false, true}) {
    PairRule rule(keeps_lists);
    rule.add(0, {20, 20, 0, 0});
    rule.add(1, {10, 10, 1, 1});
    rule.add(2, {20, 20, 2, 2});
    EXPECT_EQ(sorted(rule.permitted()), (std::vector<WorkId>{0, 1}));
    rule.remove(0);
    EXPECT_EQ(rule.permitted().size(), keeps_lists ? 2 : 1);
    rule.remove(2);
    rule.add(3, {20, 20, 3, 3});
    EXPECT_EQ(rule.permitted(), std::vector<WorkId>{1});
  }
}

}  // namespace
}  // namespace loopcheck::reference
