// Asio 1.22's coroutines need this and do not include it.
#include <utility>
//
#include <asio/co_spawn.hpp>
#include <asio/defer.hpp>
#include <asio/detached.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

// The hint turns off all of Asio's locking, as its docs allow for one thread.
struct AsioLoop : asio::io_context {
  AsioLoop() : io_context(ASIO_CONCURRENCY_HINT_UNSAFE) {}
  void run_again() {
    restart();
    run();
  }
};
using AsioExecutor = asio::io_context::executor_type;

struct AsioTimers {
  explicit AsioTimers(std::size_t count) {
    timers.reserve(count);
    while (timers.size() < count) timers.emplace_back(loop);
  }
  void start(std::size_t index, int delay) {
    timers[index].expires_after(std::chrono::milliseconds(delay));
    timers[index].async_wait([this](std::error_code /*error*/) { ++fired; });
    ++unswept;
  }
  void restart(std::size_t index, int delay) { start(index, delay); }
  // Setting the next expiry cancels the wait.
  void cancel(std::size_t /*index*/) const {}
  // It reads the clock for each timer, and needs a turn only to free the cancelled waits.
  void turn() {
    if (unswept < 64) return;
    unswept = 0;
    loop.poll();
  }
  void run() { loop.run_again(); }

  AsioLoop loop;
  std::vector<asio::basic_waitable_timer<
      std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>, AsioExecutor>>
      timers;
  std::size_t fired = 0;
  std::size_t unswept = 0;
};

// `defer` is its advice for a continuation.
struct AsioLink {
  void operator()() const {
    if (++*done < kItems) asio::defer(*loop, *this);
  }

  AsioLoop* loop;
  int* done;
};

void asio_chain(benchmark::State& state) {
  AsioLoop loop;
  count_items(state, [&](int& done) {
    asio::post(loop, AsioLink{&loop, &done});
    loop.run_again();
  });
}

// Asio 1.22 has coroutines only with GCC.
#ifdef ASIO_HAS_CO_AWAIT
asio::awaitable<void, AsioExecutor> count_turns(AsioLoop& loop, int& done, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    co_await asio::defer(loop, asio::use_awaitable_t<AsioExecutor>());
    ++done;
  }
}

void asio_coroutines(benchmark::State& state, int at_once, int turns) {
  AsioLoop loop;
  count_items(state, [&](int& done) {
    while (done < kItems) {
      for (int started = 0; started < at_once; ++started)
        asio::co_spawn(loop.get_executor(), count_turns(loop, done, turns), asio::detached);
      loop.run_again();
    }
  });
}

BENCHMARK_CAPTURE(asio_coroutines, await, 1, kItems)->Name("await/Asio");
BENCHMARK_CAPTURE(asio_coroutines, start, 1000, 1)->Name("start_coroutine/Asio");
#endif

void asio_posts(benchmark::State& state) {
  asio::io_context loop(1);
  count_items(state, [&](int& done) {
    loop.restart();
    post_from_a_thread(
        [&, guard = asio::make_work_guard(loop)] { asio::post(loop, [&done] { ++done; }); },
        [&] { loop.run(); });
  });
}

[[maybe_unused]] const bool kHasAsioTimers = add_timer_benchmarks<AsioTimers>("Asio");
BENCHMARK(asio_chain)->Name("tasks/Asio");
BENCHMARK(asio_chain)->Name("microtasks/Asio");
BENCHMARK(asio_posts)->Name("posts/Asio")->UseRealTime();

}  // namespace
}  // namespace loopcheck::bench
