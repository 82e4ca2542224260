// Built with ThreadSanitizer, unless the whole build has other sanitizers.
#include <gtest/gtest.h>

#include <loopcheck/loop.hpp>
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

}  // namespace
}  // namespace loopcheck
