#include <gtest/gtest.h>

#include <loopcheck/browser_loop.hpp>
#include <loopcheck/node_loop.hpp>
#include <loopcheck/promise.hpp>
#include <thread>

namespace loopcheck {
namespace {

using namespace std::chrono_literals;

struct VirtualLoop : testing::Test {
  auto say(char letter) {
    return [this, letter] { log += letter; };
  }
  static void fail() { throw std::runtime_error("callback failed"); }

  std::string log;
  Loop loop{Clock::Virtual};
};

TEST_F(VirtualLoop, AThrowLeavesRunAndLosesNothing) {
  loop.queue_task([&] {
    loop.queue_microtask(fail);
    loop.queue_microtask(say('m'));
    fail();
  });
  loop.queue_task(say('t'));
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_EQ(loop.next_deadline(), 0us);
  EXPECT_THROW(loop.run(), std::runtime_error);
  loop.run();
  EXPECT_EQ(log, "mt");
}

TEST_F(VirtualLoop, AThrowStopsNeitherAnIntervalNorAFrame) {
  const Handle interval = loop.set_interval(20ms, fail);
  loop.request_frame([](auto /*time*/) { fail(); });
  loop.request_frame([&](std::chrono::microseconds time) { log += std::to_string(time.count()); });
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_EQ(loop.next_deadline(), 0us);
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_EQ(log, "0");
  EXPECT_EQ(loop.now(), 40ms);
  EXPECT_TRUE(loop.cancel(interval));
}

TEST_F(VirtualLoop, AStaleHandleCancelsNothing) {
  const Handle fired = loop.set_timeout(1ms, say('a'));
  loop.run();
  loop.set_timeout(1ms, say('b'));
  Loop other(Clock::Virtual);
  const Handle foreign = other.set_timeout(1ms, say('x'));
  EXPECT_FALSE(loop.cancel(fired));
  EXPECT_FALSE(loop.cancel(foreign));
  EXPECT_FALSE(other.cancel(Handle()));
  EXPECT_TRUE(other.cancel(foreign));
  EXPECT_FALSE(other.cancel(foreign));
  loop.run();
  EXPECT_EQ(log, "ab");
}

TEST_F(VirtualLoop, EachCancelOfABurstCountsOnce) {
  std::vector<Handle> handles(100);
  for (Handle& handle : handles) handle = loop.set_timeout(1ms, say('x'));
  loop.set_timeout(1ms, say('a'));
  for (std::size_t index = 0; index < handles.size(); ++index) {
    EXPECT_TRUE(loop.cancel(handles[index]));
    EXPECT_FALSE(loop.cancel(handles[index - index % 7]));
  }
  loop.run();
  EXPECT_EQ(log, "a");
}

TEST_F(VirtualLoop, ACancelDestroysTheCallbackAtOnce) {
  const auto token = std::make_shared<int>();
  loop.cancel(loop.set_timeout(1s, [token] {}));
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(VirtualLoop, ACallbacksDestructorMayCancelTheNextTask) {
  Handle next;
  loop.request_frame([guard = std::shared_ptr<void>(
                          nullptr, [&](void* /*none*/) { loop.cancel(next); })](auto /*time*/) {});
  next = loop.queue_task(say('x'));
  loop.run();
  EXPECT_EQ(log, "");
}

TEST_F(VirtualLoop, ACallbackIsDestroyedOnceItIsOver) {
  const auto token = std::make_shared<int>();
  Handle interval;
  interval = loop.set_interval(1ms, [&, token] {
    loop.cancel(interval);
    EXPECT_EQ(token.use_count(), 2);
  });
  loop.queue_task([token] {});
  loop.queue_microtask([token] {});
  loop.cancel(loop.set_timeout(1s, [token, padding = std::array<char, 100>()] { (void)padding; }));
  loop.run();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(VirtualLoop, RunAndStepAreNotReentrant) {
  loop.queue_task([&] {
    EXPECT_THROW(loop.run(), std::logic_error);
    EXPECT_THROW(loop.step(), std::logic_error);
    log += 'a';
  });
  loop.queue_task(say('b'));
  loop.run();
  EXPECT_EQ(log, "ab");
}

TEST_F(VirtualLoop, StopEndsRunAfterTheStep) {
  loop.queue_task([&] { loop.stop(); });
  loop.queue_task(say('a'));
  loop.run();
  EXPECT_EQ(log, "");
  loop.run();
  EXPECT_EQ(log, "a");

  loop.set_timeout(1h, say('b'));
  loop.queue_microtask([&] { loop.stop(); });
  loop.run();
  EXPECT_EQ(loop.now(), 0us);
}

TEST_F(VirtualLoop, StopBeforeRunEndsThatRunAndNoOther) {
  loop.queue_task(say('t'));
  loop.stop();
  loop.run();
  EXPECT_EQ(log, "");
  loop.run();
  EXPECT_EQ(log, "t");
}

TEST_F(VirtualLoop, ARestartDebounces) {
  const Handle idle = loop.set_timeout(10ms, say('i'));
  for (const auto at : {5ms, 12ms}) loop.set_timeout(at, [&] { loop.restart(idle, 10ms); });
  loop.run();
  EXPECT_EQ(log, "i");
  EXPECT_EQ(loop.now(), 22ms);
  EXPECT_FALSE(loop.restart(idle, 1ms));
}

TEST_F(VirtualLoop, ABackgroundTimerRunsOnlyBesideOtherWork) {
  loop.set_keeps_alive(loop.set_interval(10ms, say('b')), false);
  loop.set_timeout(25ms, say('f'));
  loop.run();
  EXPECT_EQ(log, "bbf");
}

TEST_F(VirtualLoop, AnotherLoopCanDriveIt) {
  EXPECT_EQ(loop.next_deadline(), std::nullopt);
  loop.set_timeout(5000ms, say('b'));
  loop.set_timeout(4999ms, say('a'));
  EXPECT_EQ(loop.next_deadline(), 4999ms);
  EXPECT_FALSE(loop.step());
  loop.advance(4999ms);
  EXPECT_EQ(loop.next_deadline(), loop.now());
  EXPECT_TRUE(loop.step());
  EXPECT_FALSE(loop.step());
  EXPECT_EQ(log, "a");

  int wakeups = 0;
  loop.on_post([&] { ++wakeups; });
  loop.post(say('p'));
  loop.post(say('q'));
  EXPECT_EQ(wakeups, 1);
  EXPECT_EQ(loop.next_deadline(), loop.now());
  EXPECT_TRUE(loop.step());
  EXPECT_EQ(loop.next_deadline(), loop.now());
  EXPECT_TRUE(loop.step());
  EXPECT_EQ(loop.next_deadline(), 5000ms);
  EXPECT_EQ(log, "apq");
}

TEST_F(VirtualLoop, TimeSaturatesAndNeverGoesBack) {
  loop.advance(-1s);
  EXPECT_EQ(loop.now(), 0us);
  loop.set_timeout(std::chrono::milliseconds::max(), [&] {
    loop.set_timeout(std::chrono::milliseconds::max(), say('b'));
    loop.request_frame(
        [&](auto /*time*/) { loop.request_frame([&](auto /*time*/) { log += 'x'; }); });
  });
  loop.set_timeout(-5ms, say('a'));
  loop.run();
  const auto end = loop.now();
  loop.advance(std::chrono::microseconds::max());
  EXPECT_EQ(log, "ab");
  EXPECT_EQ(loop.now(), end);
}

TEST(BrowserLoop, IdleWorkCountsAsAStep) {
  BrowserLoop browser(Clock::Virtual);
  browser.request_idle(0ms, [](bool /*timed_out*/) {});
  EXPECT_TRUE(browser.step());
  EXPECT_FALSE(browser.step());
}

TEST(BrowserLoop, AMessageIsAStepOnlyOnceItsPortHasStarted) {
  BrowserLoop browser(Clock::Virtual);
  int delivered = 0;
  browser.post_to_port(0, [&] { ++delivered; });
  EXPECT_FALSE(browser.step());
  browser.start_port(0);
  EXPECT_TRUE(browser.step());
  EXPECT_EQ(delivered, 1);
  EXPECT_FALSE(browser.step());
}

TEST(Destruction, FreesWaitingWorkWithoutRunningIt) {
  const auto token = std::make_shared<int>(0);
  std::optional<Remote> remote;
  {
    Loop loop;
    remote = loop.remote();
    const auto count = [token](auto&&... /*ignored*/) { ++*token; };
    loop.queue_task(count);
    loop.queue_microtask(count);
    loop.set_interval(1h, count);
    loop.request_frame(count);
    loop.post(count);
    // This one schedules more as it is destroyed.
    loop.queue_microtask([again = std::shared_ptr<void>(nullptr, [&loop, count](void* /*null*/) {
                            loop.set_timeout(1s, count);
                          })] {});
  }
  EXPECT_FALSE(remote->post([token] {}));
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_EQ(*token, 0);
}

TEST(Destruction, FreesATaskThatTakesThePlaceOfOneAlreadyFreed) {
  const auto token = std::make_shared<int>();
  {
    Loop loop;
    loop.queue_task([] {});
    loop.queue_task([again = std::shared_ptr<void>(
                         nullptr, [&](void* /*null*/) { loop.queue_task([token] {}); })] {});
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Destruction, FreesTheWorkOfTheHostLoopsToo) {
  const auto token = std::make_shared<int>(0);
  {
    BrowserLoop browser(Clock::Virtual);
    browser.post_to_port(0, [token] {});
    browser.run();
    browser.request_idle(0ms, [token](bool /*timed_out*/) {});
    EXPECT_EQ(browser.next_deadline(), 0us);
    NodeLoop node;
    node.next_tick([token] {});
    node.request_io([token] {});
    node.report_exception([token] {});
    node.set_timer(5, true, [token] {});
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST(RealClock, NoTimerIsEarlyEvenInABurstAfterSlowWork) {
  Loop loop;
  int fired = 0;
  loop.queue_task([&] {
    for (int timer = 0; timer < 3000; ++timer) {
      if (timer % 500 == 499) std::this_thread::sleep_for(2ms);
      loop.set_timeout(3ms, [&, timer, earliest = loop.now() + 3ms] {
        EXPECT_GE(loop.now(), earliest);
        EXPECT_EQ(fired++, timer);
      });
    }
  });
  loop.run();
  EXPECT_EQ(fired, 3000);
  EXPECT_THROW(loop.advance(1ms), std::logic_error);
}

TEST(RealClock, ATimerCountsFromItsStartAndNotFromTheEndOfSlowWork) {
  Loop loop;
  bool fired = false;
  loop.set_timeout(2ms, [&] { fired = true; });
  std::this_thread::sleep_for(5ms);
  loop.step();
  EXPECT_TRUE(fired);
}

TEST(RealClock, SoDoesEachTimerOfABurst) {
  for (const int earlier : {1, 15, 16, 17, 100, 5000}) {
    Loop loop;
    for (int count = 0; count < earlier; ++count) loop.set_timeout(1h, [] {});
    loop.set_timeout(3ms, [] {});
    std::this_thread::sleep_for(5ms);
    EXPECT_TRUE(loop.step());
  }
}

TEST(RealClock, SlowWorkBetweenTwoTimersKeepsTheirOrder) {
  for (const auto& [others, first, second] : {std::tuple(0, 1ms, 0ms), std::tuple(16, 10ms, 1ms)}) {
    Loop loop;
    std::string log;
    for (int other = 0; other < others; ++other) loop.set_timeout(2ms, [] {});
    loop.set_timeout(first, [&] { log += 'A'; });
    std::this_thread::sleep_for(50ms);
    loop.set_timeout(second, [&] { log += 'B'; });
    loop.run();
    EXPECT_EQ(log, "AB");
  }
}

TEST(RealClock, TheCheapReadingIsNeverBehindTheClock) {
  detail::LoopClock clock(Clock::Real);
  for (std::int64_t before = 0; before < 30; before = clock.now() / 1ms) {
    const std::int64_t cheap = clock.millis();
    ASSERT_GE(cheap, before);
    ASSERT_LE(cheap, clock.now() / 1ms);
  }
}

TEST(RealClock, BusyTasksDoNotStarveATimer) {
  Loop loop;
  const Handle busy = loop.set_interval(0ms, [] {});
  loop.set_timeout(1ms, [&] { EXPECT_TRUE(loop.cancel(busy)); });
  loop.run();
  EXPECT_FALSE(loop.cancel(busy));
}

TEST(RealClock, APostWakesASleepingLoop) {
  Loop loop;
  const Handle far = loop.set_timeout(24h, [] { FAIL(); });
  const std::jthread worker([&] {
    std::this_thread::sleep_for(5ms);
    loop.post([&] { loop.cancel(far); });
  });
  loop.run();
  EXPECT_FALSE(loop.cancel(far));
}

TEST(RealClock, RunWaitsForTheLastRemote) {
  Loop loop;
  int posts = 0;
  std::thread worker([&posts, remote = loop.remote()] {
    std::this_thread::sleep_for(5ms);
    remote.post([&posts] { ++posts; });
    std::this_thread::sleep_for(5ms);
  });
  loop.run();
  worker.join();
  EXPECT_EQ(posts, 1);
}

}  // namespace
}  // namespace loopcheck
