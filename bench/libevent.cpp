#include <event2/event.h>
#include <event2/event_struct.h>

#include <memory>

#include "bench/workloads.hpp"

namespace loopcheck::bench {
namespace {

// Its locks stay off, since nothing here turns its thread support on.
using EventBase = std::unique_ptr<event_base, decltype(&event_base_free)>;

struct LibeventTimers {
  explicit LibeventTimers(std::size_t count) : timers(count) {
    for (event& timer : timers) {
      event_assign(
          &timer, base.get(), -1, 0,
          [](evutil_socket_t /*none*/, short /*events*/, void* counter) {
            ++*static_cast<std::size_t*>(counter);
          },
          &fired);
    }
  }
  void start(std::size_t index, int delay) {
    const timeval wait{delay / 1000, delay % 1000 * 1000L};
    event_add(&timers[index], &wait);
  }
  void restart(std::size_t index, int delay) { start(index, delay); }
  void cancel(std::size_t index) { event_del(&timers[index]); }
  // Outside its callbacks it reads a coarse clock for each timer.
  void turn() const {}
  void run() const { event_base_dispatch(base.get()); }

  std::vector<event> timers;
  EventBase base{event_base_new(), event_base_free};
  std::size_t fired = 0;
};

void libevent_tasks(benchmark::State& state) {
  const EventBase base{event_base_new(), event_base_free};
  count_items(state, [&](int& done) {
    struct Link {
      event task;
      int* done;
    } link{{}, &done};
    event_assign(
        &link.task, base.get(), -1, 0,
        [](evutil_socket_t /*none*/, short /*events*/, void* self) {
          Link& next = *static_cast<Link*>(self);
          if (++*next.done < kItems) event_active(&next.task, EV_TIMEOUT, 0);
        },
        &link);
    event_active(&link.task, EV_TIMEOUT, 0);
    event_base_dispatch(base.get());
  });
}

[[maybe_unused]] const bool kHasLibeventTimers = add_timer_benchmarks<LibeventTimers>("libevent");
BENCHMARK(libevent_tasks)->Name("tasks/libevent");

}  // namespace
}  // namespace loopcheck::bench
