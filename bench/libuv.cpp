#include <uv.h>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

struct LibuvLoop : uv_loop_t {
  LibuvLoop() : uv_loop_t{} { uv_loop_init(this); }
  LibuvLoop(const LibuvLoop&) = delete;
  LibuvLoop& operator=(const LibuvLoop&) = delete;
  ~LibuvLoop() {
    uv_walk(
        this, [](uv_handle_t* handle, void* /*unused*/) { uv_close(handle, nullptr); }, nullptr);
    uv_run(this, UV_RUN_DEFAULT);
    uv_loop_close(this);
  }
};

struct LibuvTimers {
  explicit LibuvTimers(std::size_t count) : timers(count) {
    loop.data = &fired;
    for (uv_timer_t& timer : timers) uv_timer_init(&loop, &timer);
  }
  void start(std::size_t index, int delay) {
    uv_timer_start(
        &timers[index], [](uv_timer_t* self) { ++*static_cast<std::size_t*>(self->loop->data); },
        static_cast<std::uint64_t>(delay), 0);
  }
  void restart(std::size_t index, int delay) { start(index, delay); }
  void cancel(std::size_t index) { uv_timer_stop(&timers[index]); }
  void turn() { uv_update_time(&loop); }
  void run() { uv_run(&loop, UV_RUN_DEFAULT); }

  std::vector<uv_timer_t> timers;
  LibuvLoop loop;
  std::size_t fired = 0;
};

void libuv_posts(benchmark::State& state) {
  LockedQueue queue;
  uv_async_t wakeup{};
  LibuvLoop loop;
  uv_async_init(&loop, &wakeup,
                [](uv_async_t* self) { static_cast<LockedQueue*>(self->data)->run_all(); });
  wakeup.data = &queue;
  count_items(state, [&](int& done) {
    post_from_a_thread(
        [&] {
          queue.push(&done);
          uv_async_send(&wakeup);
        },
        [&] {
          while (done < kItems) uv_run(&loop, UV_RUN_ONCE);
        });
  });
}

[[maybe_unused]] const bool kHasLibuvTimers = add_timer_benchmarks<LibuvTimers>("libuv");
BENCHMARK(libuv_posts)->Name("posts/libuv")->UseRealTime();

}  // namespace
}  // namespace loopcheck::bench
