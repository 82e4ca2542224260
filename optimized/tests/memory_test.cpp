// An executable of its own, since it replaces operator new.
#include <gtest/gtest.h>

#include <cstdlib>
#include <loopcheck/coroutine.hpp>
#include <loopcheck/loop.hpp>

namespace {

std::size_t allocations = 0;
std::size_t bytes = 0;

// Out of line, or GCC takes it for a free of what came from the usual operator new.
[[gnu::noinline]] void release(void* block) { std::free(block); }

}  // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  bytes += size;
  const auto step = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(step, (size / step + 1) * step);
}
void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new[](std::size_t size, std::align_val_t alignment) {
  return operator new(size, alignment);
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  release(block);
}
void operator delete[](void* block) noexcept { release(block); }
void operator delete[](void* block, std::size_t /*size*/) noexcept { release(block); }
void operator delete[](void* block, std::align_val_t /*alignment*/) noexcept { release(block); }

namespace loopcheck {
namespace {

using namespace std::chrono_literals;

Promise<> await_for_ever(Loop& loop, int& count) {
  while (true) {
    auto tick = make_promise(loop);
    loop.set_timeout(100ms, [resolver = tick.resolver] { resolver.resolve(); });
    co_await tick.promise;
    ++count;
  }
}

TEST(Memory, SteadyStateAllocatesNothing) {
  Loop loop(Clock::Virtual);
  int count = 0;
  await_for_ever(loop, count);
  const auto round = [&] {
    for (int index = 0; index < 1000; ++index) {
      loop.queue_task([&] { loop.queue_microtask([&] { ++count; }); });
      loop.cancel(loop.set_timeout(1h, [] {}));
      loop.set_timeout(std::chrono::milliseconds(index), [&] {
        resolved(loop, 1).then([&](int one) { return resolved(loop, count += one); });
      });
      loop.request_frame([&](auto /*time*/) { ++count; });
    }
    loop.set_timeout(1s, [&] { loop.stop(); });
    loop.run();
  };
  round();
  round();
  const std::size_t before = allocations;
  for (int again = 0; again < 8; ++again) round();
  EXPECT_EQ(allocations, before);
  EXPECT_GT(count, 30'000);
}

// The tables that grow by doubling count twice here.
TEST(Memory, APendingTimerTakesLittleRoomHoweverOftenItIsRestarted) {
  constexpr std::size_t kTimers = 1 << 17;
  Loop loop;
  std::vector<Handle> handles(kTimers);
  const std::size_t before = bytes;
  for (std::size_t index = 0; index < kTimers; ++index)
    handles[index] = loop.set_timeout(1h, [&loop, index] { (void)loop, (void)index; });
  EXPECT_LT((bytes - before) / kTimers, 96);
  for (int round = 0; round < 20; ++round) {
    for (const Handle handle : handles) loop.restart(handle, 1h);
  }
  EXPECT_LT((bytes - before) / kTimers, 128);
}

}  // namespace
}  // namespace loopcheck
