#include <ev.h>
#include <uv.h>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

// libev and libuv count from the loop's cached time, which is refreshed once per round here.
struct LibevTimers {
  explicit LibevTimers(std::size_t count) : timers(count) {
    for (ev_timer& timer : timers) {
      timer.cb = [](struct ev_loop* /*loop*/, ev_timer* self, int /*events*/) {
        ++*static_cast<std::size_t*>(self->data);
      };
      timer.data = &fired;
    }
  }
  void start(std::size_t index, int delay) {
    if (index == 0) ev_now_update(loop.get());
    timers[index].at = delay / 1000.0;
    ev_timer_start(loop.get(), &timers[index]);
  }
  void cancel(std::size_t index) { ev_timer_stop(loop.get(), &timers[index]); }
  void run() const { ev_run(loop.get(), 0); }

  std::vector<ev_timer> timers;
  std::unique_ptr<struct ev_loop, decltype(&ev_loop_destroy)> loop{ev_loop_new(EVFLAG_AUTO),
                                                                   ev_loop_destroy};
  std::size_t fired = 0;
};

struct LibuvTimers {
  explicit LibuvTimers(std::size_t count) : timers(count) {
    uv_loop_init(&loop);
    loop.data = &fired;
    for (uv_timer_t& timer : timers) uv_timer_init(&loop, &timer);
  }
  LibuvTimers(const LibuvTimers&) = delete;
  LibuvTimers& operator=(const LibuvTimers&) = delete;
  ~LibuvTimers() {
    uv_walk(
        &loop, [](uv_handle_t* handle, void* /*unused*/) { uv_close(handle, nullptr); }, nullptr);
    run();
    uv_loop_close(&loop);
  }
  void start(std::size_t index, int delay) {
    if (index == 0) uv_update_time(&loop);
    uv_timer_start(
        &timers[index], [](uv_timer_t* self) { ++*static_cast<std::size_t*>(self->loop->data); },
        static_cast<std::uint64_t>(delay), 0);
  }
  void cancel(std::size_t index) { uv_timer_stop(&timers[index]); }
  void run() { uv_run(&loop, UV_RUN_DEFAULT); }

  uv_loop_t loop{};
  std::vector<uv_timer_t> timers;
  std::size_t fired = 0;
};

// The hint turns off all of Asio's locking, as its docs allow for one thread.
struct AsioTimers {
  explicit AsioTimers(std::size_t count) {
    timers.reserve(count);
    while (timers.size() < count) timers.emplace_back(context);
  }
  void start(std::size_t index, int delay) {
    timers[index].expires_after(std::chrono::milliseconds(delay));
    timers[index].async_wait([this](std::error_code /*error*/) { ++fired; });
  }
  void run() {
    context.restart();
    context.run();
  }

  asio::io_context context{ASIO_CONCURRENCY_HINT_UNSAFE};
  std::vector<asio::steady_timer> timers;
  std::size_t fired = 0;
};

struct AsioLink {
  asio::io_context* context;
  int* done;
  void operator()() const {
    if (++*done < kChainLength) asio::post(*context, *this);
  }
};

void asio_chain(benchmark::State& state) {
  asio::io_context context{ASIO_CONCURRENCY_HINT_UNSAFE};
  for ([[maybe_unused]] auto iteration : state) {
    int done = 0;
    asio::post(context, AsioLink{&context, &done});
    context.restart();
    context.run();
  }
  state.SetItemsProcessed(state.iterations() * kChainLength);
}

LOOPCHECK_BENCH_TIMERS(LibevTimers, "libev");
LOOPCHECK_BENCH_TIMERS(LibuvTimers, "libuv");
BENCHMARK(set_and_fire<AsioTimers>)
    ->Name("set_and_fire/Asio")
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->Iterations(1);
BENCHMARK(asio_chain)->Name("microtask_chain/Asio");

}  // namespace
}  // namespace loopcheck::bench
