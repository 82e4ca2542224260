#include "expectations.hpp"
#include "libev_adapter.hpp"

using loopcheck::Contract;
using loopcheck::kit::Area;

LOOPCHECK_TEST_SUITE(Libev, LibevAdapter);

TEST(Libev, NeedsEachDeclaration) {
  expect_caught<Without<LibevAdapter, &Contract::unordered_ties>>(Area::Timers, "timer-pair",
                                                                  ".unordered_ties = true");
  expect_caught<Without<LibevAdapter, &Contract::unordered_tasks>>(Area::Tasks, "source-fifo",
                                                                   ".unordered_tasks = true");
  expect_caught<Without<LibevAdapter, &Contract::cached_clock>>(Area::Timers, "timer-",
                                                                ".cached_clock = true");
}
