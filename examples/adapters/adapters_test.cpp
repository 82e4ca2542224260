#include "asio_adapter.hpp"
#include "expectations.hpp"
#include "glib_adapter.hpp"
#include "libevent_adapter.hpp"
#include "libuv_adapter.hpp"
#include "loop_adapter.hpp"

LOOPCHECK_TEST_SUITE(Libuv, LibuvAdapter<Drain::AfterEachCallback>);
LOOPCHECK_TEST_SUITE(Asio, AsioAdapter);
LOOPCHECK_TEST_SUITE(Libevent, LibeventAdapter);
LOOPCHECK_TEST_SUITE(Glib, GlibAdapter);
LOOPCHECK_TEST_SUITE(OwnLoop, LoopAdapter);

namespace {

using loopcheck::Contract;
using loopcheck::kit::Area;

TEST(Libevent, NeedsEachDeclaration) {
  expect_caught<Without<LibeventAdapter, &Contract::unordered_ties>>(Area::Timers, "timer-pair",
                                                                     ".unordered_ties = true");
  expect_caught<Without<LibeventAdapter, &Contract::cached_clock>>(Area::Timers, "timer-",
                                                                   ".cached_clock = true");
}

TEST(Mistakes, DrainingOncePerTurn) {
  using Adapter = LibuvAdapter<Drain::OncePerTurn>;
  expect_caught<Adapter>(Area::Microtasks, "microtasks-before-macrotasks");
  std::cout << loopcheck::kit::check(loopcheck::kit::kSubject<Adapter>, Area::Microtasks).message
            << '\n';
}

}  // namespace
