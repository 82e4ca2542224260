#include <loopcheck/gtest.hpp>

#include "asio_adapter.hpp"
#include "libuv_adapter.hpp"
#include "loop_adapter.hpp"

LOOPCHECK_TEST_SUITE(Libuv, LibuvAdapter<Drain::AfterEachCallback>);
LOOPCHECK_TEST_SUITE(Asio, AsioAdapter);
LOOPCHECK_TEST_SUITE(OwnLoop, LoopAdapter);

namespace {

using loopcheck::kit::Area;

template <class Adapter>
void expect_caught(Area area, const std::string& rule) {
  const auto outcome = loopcheck::kit::check(loopcheck::kit::kSubject<Adapter>, area);
  EXPECT_EQ(outcome.status, loopcheck::kit::Outcome::Status::Failed);
  EXPECT_NE(outcome.message.find("The loop breaks " + rule), std::string::npos) << outcome.message;
  std::cout << outcome.message << '\n';
}

TEST(Mistakes, DrainingOncePerTurn) {
  expect_caught<LibuvAdapter<Drain::OncePerTurn>>(Area::Microtasks, "microtasks-before-macrotasks");
}

TEST(Mistakes, IgnoringTheDelay) {
  struct Hasty : LoopAdapter {
    auto set_timer(std::chrono::milliseconds /*delay*/, loopcheck::Callback callback) {
      return LoopAdapter::set_timer({}, std::move(callback));
    }
  };
  expect_caught<Hasty>(Area::Timers, "timer-not-early");
}

TEST(Mistakes, NotCancelling) {
  struct Deaf : LoopAdapter {
    void cancel_timer(loopcheck::Handle /*timer*/) {}
  };
  expect_caught<Deaf>(Area::Cancelling, "clear-wins");
}

TEST(Mistakes, AdoptingWithoutAJob) {
  struct Eager : LoopAdapter {
    void adopt(Promise& promise, Promise& source) {
      then(source,
           [this, &promise](bool rejected) { rejected ? reject(promise) : fulfill(promise); });
    }
  };
  const auto outcome = loopcheck::kit::check(loopcheck::kit::kSubject<Eager>, Area::Promises);
  EXPECT_EQ(outcome.status, loopcheck::kit::Outcome::Status::Failed);
}

}  // namespace
