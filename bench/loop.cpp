#include <loopcheck/combinators.hpp>
#include <loopcheck/coroutine.hpp>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

using std::chrono::milliseconds;

constexpr int kWidth = 1000;

struct OwnTimers {
  explicit OwnTimers(std::size_t count) : handles(count) {}
  void start(std::size_t index, int delay) {
    handles[index] = loop.set_timeout(milliseconds(delay), [this] { ++fired; });
  }
  void restart(std::size_t index, int delay) { loop.restart(handles[index], milliseconds(delay)); }
  void cancel(std::size_t index) { loop.cancel(handles[index]); }
  void turn() { loop.step(); }
  void run() { loop.run(); }

  Loop loop;
  std::vector<Handle> handles;
  std::size_t fired = 0;
};

/// Calls `start` and runs the loop, until the work is done.
void on_a_loop(benchmark::State& state, void (*start)(Loop&, int&)) {
  Loop loop;
  count_items(state, [&](int& done) {
    while (done < kItems) {
      start(loop, done);
      loop.run();
    }
  });
}

template <bool IsMicrotask>
struct Link {
  static void start(Loop& loop, int& done) {
    if constexpr (IsMicrotask) {
      loop.queue_microtask(Link{&loop, &done});
    } else {
      loop.queue_task(Link{&loop, &done});
    }
  }
  void operator()() const {
    if (++*done < kItems) start(*loop, *done);
  }

  Loop* loop;
  int* done;
};

void then_chain(Loop& loop, int& done) {
  Promise<int> chain = resolved(loop, done);
  for (int link = 1; link < kWidth; ++link) chain = chain.then([](int count) { return count + 1; });
  chain.then([&](int count) { done = count + 1; });
}

void then_fan_out(Loop& loop, int& done) {
  const auto source = make_promise<int>(loop);
  for (int branch = 0; branch < kWidth; ++branch)
    source.promise.then([&](int one) { done += one; });
  source.resolver.resolve(1);
}

void all_of_many(Loop& loop, int& done) {
  std::vector<Promise<int>> inputs;
  inputs.reserve(kWidth);
  for (int input = 0; input < kWidth; ++input) inputs.push_back(resolved(loop, input));
  all(loop, inputs).then([&](const std::vector<int>& values) {
    done += static_cast<int>(values.size());
  });
}

Promise<> count_by_awaiting(Loop& loop, int& done) {
  while (done < kItems) done += co_await resolved(loop, 1);
}
void await_loop(Loop& loop, int& done) { count_by_awaiting(loop, done); }

Promise<> count_once(Loop& loop, int& done) { done += co_await resolved(loop, 1); }
void start_coroutines(Loop& loop, int& done) {
  for (int started = 0; started < kWidth; ++started) count_once(loop, done);
}

void own_posts(Loop& loop, int& done) {
  post_from_a_thread([remote = loop.remote(), &done] { remote.post([&done] { ++done; }); },
                     [&] { loop.run(); });
}

[[maybe_unused]] const bool kHasOwnTimers = add_timer_benchmarks<OwnTimers>("loopcheck");
BENCHMARK_CAPTURE(on_a_loop, tasks, Link<false>::start)->Name("tasks/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, microtasks, Link<true>::start)->Name("microtasks/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, chain, then_chain)->Name("then_chain/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, fan, then_fan_out)->Name("then_fan_out/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, all, all_of_many)->Name("all/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, await, await_loop)->Name("await/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, start, start_coroutines)->Name("start_coroutine/loopcheck");
BENCHMARK_CAPTURE(on_a_loop, posts, own_posts)->Name("posts/loopcheck")->UseRealTime();

}  // namespace
}  // namespace loopcheck::bench
