#include "reference/search/constraints.hpp"

#include <gtest/gtest.h>

namespace loopcheck::reference {
namespace {

struct ThreeVariables : testing::Test {
  Constraints constraints;
  Constraints::Variable a = constraints.add_variable();
  Constraints::Variable b = constraints.add_variable();
  Constraints::Variable c = constraints.add_variable();
};

TEST_F(ThreeVariables, ACycleIsPossibleOnlyIfItsGapsAddUpToZeroOrLess) {
  ASSERT_TRUE(constraints.require(b, a, 5));
  ASSERT_TRUE(constraints.require(c, b, 3));
  const Constraints::Mark mark = constraints.mark();
  EXPECT_FALSE(constraints.require(a, c, -7));
  constraints.roll_back(mark);
  EXPECT_TRUE(constraints.require(a, c, -8));
}

TEST_F(ThreeVariables, NothingExceedsItself) {
  EXPECT_TRUE(constraints.require(a, a, 0));
  EXPECT_FALSE(constraints.require(a, a, 1));
}

TEST_F(ThreeVariables, TheLeastGapIsTheLongestPath) {
  constraints.require(b, a, 2);
  constraints.require(c, b, 2);
  constraints.require(c, a, 1);
  constraints.require(b, c, -10);
  using Gaps = std::vector<std::optional<Millis>>;
  EXPECT_EQ(constraints.least_gaps_from(a), (Gaps{0, 2, 4}));
  EXPECT_EQ(constraints.least_gaps_from(c), (Gaps{std::nullopt, -10, 0}));
}

}  // namespace
}  // namespace loopcheck::reference
