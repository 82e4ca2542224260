#include <loopcheck/coroutine.hpp>
#include <loopcheck/loop.hpp>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

struct OwnTimers {
  explicit OwnTimers(std::size_t count) : handles(count) {}
  void start(std::size_t index, int delay) {
    handles[index] = loop.set_timeout(std::chrono::milliseconds(delay), [this] { ++fired; });
  }
  void cancel(std::size_t index) { loop.cancel(handles[index]); }
  void run() { loop.run(); }

  Loop loop;
  std::vector<Handle> handles;
  std::size_t fired = 0;
};

/// `start` begins a chain that counts `done` up to kChainLength.
template <class Start>
void run_chain(benchmark::State& state, Start start) {
  Loop loop;
  for ([[maybe_unused]] auto iteration : state) {
    int done = 0;
    start(loop, done);
    loop.run();
    if (done != kChainLength) state.SkipWithError("the chain did not finish");
  }
  state.SetItemsProcessed(state.iterations() * kChainLength);
}

struct Link {
  Loop* loop;
  int* done;
  void operator()() const {
    if (++*done < kChainLength) loop->queue_microtask(*this);
  }
};

void microtask_chain(benchmark::State& state) {
  run_chain(state, [](Loop& loop, int& done) { loop.queue_microtask(Link{&loop, &done}); });
}

// A thousand chains of a thousand links, each built when the one before has finished.
void start_then_chain(Loop& loop, int& done) {
  Promise<int> chain = resolved(loop, done);
  for (int link = 1; link < 1000; ++link) chain = chain.then([](int count) { return count + 1; });
  chain.then([&](int count) {
    done = count + 1;
    if (done < kChainLength) start_then_chain(loop, done);
  });
}

void then_chain(benchmark::State& state) { run_chain(state, start_then_chain); }

Promise<> count_by_awaiting(Loop& loop, int& done) {
  while (done < kChainLength) done += co_await resolved(loop, 1);
}

void await_loop(benchmark::State& state) { run_chain(state, count_by_awaiting); }

LOOPCHECK_BENCH_TIMERS(OwnTimers, "loopcheck");
BENCHMARK(microtask_chain)->Name("microtask_chain/loopcheck");
BENCHMARK(then_chain)->Name("then_chain/loopcheck");
BENCHMARK(await_loop)->Name("await_loop/loopcheck");

}  // namespace
}  // namespace loopcheck::bench
