// Built with ThreadSanitizer, unless the whole build has other sanitizers.
#include <gtest/gtest.h>

#include <loopcheck/loop.hpp>
#include <loopcheck/promise.hpp>
#include <thread>

namespace loopcheck {
namespace {

TEST(Posting, FourThreadsLoseNothingAndKeepTheirOrder) {
  constexpr int kPostsEach = 250'000;
  Loop loop;
  std::array<int, 4> received{};
  int out_of_order = 0;
  std::vector<std::jthread> threads;
  threads.reserve(received.size());
  for (int& next : received) {
    threads.emplace_back([&, remote = loop.remote()] {
      for (int number = 0; number < kPostsEach; ++number) {
        remote.post([&, number] { out_of_order += number == next++ ? 0 : 1; });
      }
    });
  }
  loop.run();
  EXPECT_EQ(out_of_order, 0);
  for (const int count : received) EXPECT_EQ(count, kPostsEach);
}

TEST(Posting, MayRaceWithTheLoopsDestruction) {
  const auto token = std::make_shared<int>();
  auto loop = std::make_unique<Loop>();
  std::jthread poster([token, remote = loop->remote()] {
    while (remote.post([token] {})) {
    }
  });
  while (!loop->step()) {
  }
  loop.reset();
  poster.join();
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Resolvers, MayBeUsedPostedOrDroppedWhileTheLoopIsDestroyed) {
  const auto token = std::make_shared<int>();
  for (int round = 0; round < 200; ++round) {
    std::vector<std::jthread> workers;
    Loop loop;
    for (int use = 0; use < 6; ++use) {
      auto pending = make_promise<std::shared_ptr<int>>(loop);
      pending.promise.then([token](const std::shared_ptr<int>& /*value*/) {});
      workers.emplace_back(
          [=, remote = loop.remote(), resolver = std::move(pending.resolver)]() mutable {
            std::this_thread::sleep_for(std::chrono::microseconds(round % 4 * 100));
            if (use % 3 == 1) resolver.resolve(token);
            if (use % 3 == 0)
              remote.post([token, moved = std::move(resolver)] { moved.resolve(token); });
          });
    }
    loop.step();
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Resolvers, SettleOnTheLoopsThreadWhenAWorkerCallsThem) {
  Loop loop;
  auto pending = make_promise<int>(loop);
  std::thread::id ran_on;
  pending.promise.then([&](int /*value*/) { ran_on = std::this_thread::get_id(); });
  const std::jthread worker(
      [remote = loop.remote(), resolver = std::move(pending.resolver)] { resolver.resolve(1); });
  loop.run();
  EXPECT_EQ(ran_on, std::this_thread::get_id());
}

}  // namespace
}  // namespace loopcheck
