#include <ev.h>

#include <memory>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

using LibevLoop = std::unique_ptr<struct ev_loop, decltype(&ev_loop_destroy)>;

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
    timers[index].at = delay / 1000.0;
    ev_timer_start(loop.get(), &timers[index]);
  }
  void restart(std::size_t index, int delay) {
    timers[index].repeat = delay / 1000.0;
    ev_timer_again(loop.get(), &timers[index]);
  }
  void cancel(std::size_t index) { ev_timer_stop(loop.get(), &timers[index]); }
  // A whole turn would poll for I/O, which our loop does not have.
  void turn() const { ev_now_update(loop.get()); }
  void run() const { ev_run(loop.get(), 0); }

  std::vector<ev_timer> timers;
  LibevLoop loop{ev_loop_new(EVFLAG_AUTO), ev_loop_destroy};
  std::size_t fired = 0;
};

// An event that a callback feeds runs before the loop turns, as a microtask does.
void libev_fed_events(benchmark::State& state) {
  const LibevLoop loop{ev_loop_new(EVFLAG_AUTO), ev_loop_destroy};
  count_items(state, [&](int& done) {
    ev_idle link{};
    link.data = &done;
    link.cb = [](struct ev_loop* owner, ev_idle* self, int /*events*/) {
      if (++*static_cast<int*>(self->data) < kItems) ev_feed_event(owner, self, EV_CUSTOM);
    };
    ev_feed_event(loop.get(), &link, EV_CUSTOM);
    ev_invoke_pending(loop.get());
  });
}

void libev_posts(benchmark::State& state) {
  const LibevLoop loop{ev_loop_new(EVFLAG_AUTO), ev_loop_destroy};
  LockedQueue queue;
  ev_async wakeup{};
  wakeup.data = &queue;
  wakeup.cb = [](struct ev_loop* /*loop*/, ev_async* self, int /*events*/) {
    static_cast<LockedQueue*>(self->data)->run_all();
  };
  ev_async_start(loop.get(), &wakeup);
  count_items(state, [&](int& done) {
    post_from_a_thread(
        [&] {
          queue.push(&done);
          ev_async_send(loop.get(), &wakeup);
        },
        [&] {
          while (done < kItems) ev_run(loop.get(), EVRUN_ONCE);
        });
  });
}

[[maybe_unused]] const bool kHasLibevTimers = add_timer_benchmarks<LibevTimers>("libev");
BENCHMARK(libev_fed_events)->Name("microtasks/libev");
BENCHMARK(libev_posts)->Name("posts/libev")->UseRealTime();

}  // namespace
}  // namespace loopcheck::bench
