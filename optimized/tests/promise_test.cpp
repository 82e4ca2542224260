// Lifetimes and errors. Job counts are checked against the reference by `verify`.
#include <gtest/gtest.h>

#include <loopcheck/combinators.hpp>
#include <loopcheck/coroutine.hpp>

namespace loopcheck {
namespace {

constexpr int kMillion = 1'000'000;

struct Promises : testing::Test {
  static std::exception_ptr error(const char* text) {
    return std::make_exception_ptr(std::runtime_error(text));
  }

  Loop loop{Clock::Virtual};
  std::shared_ptr<int> token = std::make_shared<int>(0);
};

Promise<> hold_while_waiting(Loop& /*loop*/, Promise<> awaited, std::shared_ptr<int> token) {
  co_await std::move(awaited);
  ++*token;
}

TEST_F(Promises, AChainOfAMillionRuns) {
  Promise<int> chain = resolved(loop, 0);
  for (int link = 0; link < kMillion; ++link)
    chain = chain.then([](int count) { return count + 1; });
  chain.then([&](int count) { *token = count; });
  loop.run();
  EXPECT_EQ(*token, kMillion);
}

TEST_F(Promises, AChainOfAMillionThatCanNeverRunIsFreed) {
  {
    const auto head = make_promise(loop);
    Promise<> chain = head.promise;
    for (int link = 0; link < kMillion; ++link) chain = chain.then([kept = token] {});
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Promises, ACoroutineThatCanNeverResumeIsFreed) {
  hold_while_waiting(loop, make_promise(loop).promise, token);
  hold_while_waiting(loop, sleep_for(loop, std::chrono::seconds(2)), token);
  loop.run();
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_EQ(*token, 1);
  EXPECT_EQ(loop.now(), std::chrono::seconds(2));
}

TEST_F(Promises, MayOutliveTheirLoopAndCyclesGoWithIt) {
  auto owner = std::make_unique<Loop>(Clock::Virtual);
  const auto pending = make_promise<int>(*owner);
  pending.promise.then([cycle = pending.promise, kept = token](int /*value*/) {});
  rejected(*owner, error("unreported"));
  owner.reset();
  EXPECT_EQ(token.use_count(), 1);
  pending.resolver.reject(error("late"));
  EXPECT_TRUE(pending.promise.rejected());
  EXPECT_THROW(pending.promise.then([](int /*value*/) {}), std::logic_error);
}

TEST_F(Promises, AdoptingOneAfterTheLoopIsGoneThrows) {
  auto owner = std::make_unique<Loop>(Clock::Virtual);
  const auto pending = make_promise<int>(*owner);
  const Promise<int> other = resolved(*owner, 1);
  owner.reset();
  EXPECT_THROW(pending.resolver.resolve(other), std::logic_error);
}

TEST_F(Promises, AChainOfAMillionGoesWithItsLoop) {
  auto owner = std::make_unique<Loop>(Clock::Virtual);
  const auto head = make_promise(*owner);
  Promise<> chain = head.promise;
  for (int link = 0; link < kMillion; ++link) chain = chain.then([kept = token] {});
  owner.reset();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Promises, EachUnhandledRejectionIsThrownFromRunOnce) {
  rejected(loop, error("first"));
  const Promise<> saved = rejected(loop, error("saved"));
  loop.queue_microtask([&] { saved.catch_error([](const std::exception_ptr& /*reason*/) {}); });
  resolved(loop).then([] { throw 2; });
  EXPECT_THROW(loop.run(), std::runtime_error);
  EXPECT_EQ(loop.next_deadline(), loop.now());
  EXPECT_THROW(loop.run(), int);
  loop.run();
}

TEST_F(Promises, AHandlerMayTakeUnhandledRejectionsInstead) {
  loop.on_unhandled_rejection([&](const Rejection& rejection) {
    EXPECT_THROW(std::rethrow_exception(rejection.error), std::runtime_error);
    loop.queue_microtask([&] { ++*token; });
  });
  rejected(loop, error("lost"));
  loop.step();
  EXPECT_EQ(*token, 1);
}

TEST_F(Promises, SelfResolutionRejects) {
  const auto pending = make_promise(loop);
  pending.resolver.resolve(pending.promise);
  EXPECT_THROW(loop.run(), std::logic_error);
}

TEST_F(Promises, CarryMoveOnlyAndLargeValues) {
  resolved(loop, std::make_unique<int>(5))
      .then([](std::unique_ptr<int> five) { return std::array<int, 200>{*five}; })
      .then([&](const std::array<int, 200>& large) { *token = large[0]; });
  loop.run();
  EXPECT_EQ(*token, 5);
}

TEST_F(Promises, ABranchThatPassesAMoveOnlyValueOnLeavesItForTheOthers) {
  const auto seven = resolved(loop, std::make_unique<int>(7));
  seven.catch_error([](const std::exception_ptr& /*reason*/) { return std::make_unique<int>(0); });
  seven.finally([] {});
  seven.then([&](const std::unique_ptr<int>& value) { *token = *value; });
  loop.run();
  EXPECT_EQ(*token, 7);
}

TEST_F(Promises, ASecondTakerOfAMoveOnlyValueGetsAnError) {
  const auto seven = resolved(loop, std::make_unique<int>(7));
  for (int taker = 0; taker < 2; ++taker)
    seven.then([&](std::unique_ptr<int> value) { *token += *value; });
  EXPECT_THROW(loop.run(), std::logic_error);
  EXPECT_EQ(*token, 7);
}

TEST_F(Promises, AllTakesMoveOnlyValuesFromABracedList) {
  all(loop, {resolved(loop, std::make_unique<int>(1)), resolved(loop, std::make_unique<int>(2))})
      .then(
          [&](std::vector<std::unique_ptr<int>> values) { *token = 10 * *values[0] + *values[1]; });
  loop.run();
  EXPECT_EQ(*token, 12);
}

TEST_F(Promises, ATimeoutLeavesNoTimerBehind) {
  using std::chrono::seconds;
  timeout(sleep_for(loop, seconds(1)), seconds(60)).then([&] { ++*token; });
  loop.run();
  EXPECT_EQ(*token, 1);
  EXPECT_EQ(loop.now(), seconds(1));
  const auto never = make_promise(loop);
  timeout(never.promise, seconds(1));
  EXPECT_THROW(loop.run(), TimedOut);
}

TEST_F(Promises, ACancelledSleepIsRejected) {
  const Sleep sleep = start_sleep(loop, std::chrono::hours(1));
  sleep.promise.then([] {});
  EXPECT_TRUE(loop.cancel(sleep.timer));
  EXPECT_THROW(loop.run(), Cancelled);
  EXPECT_EQ(loop.now().count(), 0);
}

TEST_F(Promises, AMemberFunctionCanBeACoroutine) {
  struct Counter {
    Promise<int> next() {
      co_await resolved(loop);
      co_return ++count;
    }
    Promise<int> next_on(Loop& /*other*/) { co_return co_await next(); }

    Loop& loop;
    int count = 0;
  } counter{loop};
  counter.next();
  counter.next_on(loop).then([&](int count) { *token = count; });
  loop.run();
  EXPECT_EQ(*token, 2);
}

TEST_F(Promises, ReleaseTheirResults) {
  resolved(loop, token);
  rejected(loop, std::make_exception_ptr(token))
      .catch_error([](const std::exception_ptr& /*reason*/) {});
  loop.run();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Promises, ACallbackThatCannotBeCopiedInLeavesTheLoopUsable) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) { throw std::runtime_error("no copy"); }
    void operator()() const {}
  };
  const Uncopyable callback;
  EXPECT_THROW(loop.queue_microtask(callback), std::runtime_error);
  EXPECT_THROW(loop.queue_task(callback), std::runtime_error);
  EXPECT_EQ(loop.next_deadline(), std::nullopt);
}

}  // namespace
}  // namespace loopcheck
