#include <loopcheck/gtest.hpp>
#include <loopcheck/property.hpp>

#include "small_loop.hpp"

LOOPCHECK_TEST_SUITE(Small, SmallLoop);
LOOPCHECK_TEST_CASES(Small, SmallLoop, "cases");

TEST(Small, HasAPropertyOfItsOwn) {
  namespace kit = loopcheck::kit;
  EXPECT_TRUE(rc::check(
      [] { RC_ASSERT(kit::run<SmallLoop>(*kit::programs<SmallLoop>()).violations.empty()); }));
  EXPECT_EQ(kit::run<SmallLoop>(kit::Case::parse("setImmediate(() => console.log(1));")).output,
            std::vector<std::string>{"1"});
}
