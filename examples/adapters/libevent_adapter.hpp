#pragma once

#include <event2/event.h>

#include <list>
#include <loopcheck/adapter.hpp>

class LibeventAdapter {
 public:
  struct Event {
    loopcheck::Callback callback;
    std::unique_ptr<event, decltype(&event_free)> handle{nullptr, event_free};
  };

  static loopcheck::Contract contract() {
    return {// event2/event.h promises no order among timeouts that expire together.
            .unordered_ties = true,
            // event2/event.h, event_base_update_cache_time: callbacks see a cached time.
            .cached_clock = true};
  }

  void run() { event_base_dispatch(base_.get()); }
  void post(loopcheck::Callback callback) { event_active(add(0, std::move(callback)), 0, 0); }
  event* set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    event* timer = add(0, std::move(callback));
    restart_timer(timer, delay);
    return timer;
  }
  event* set_interval(std::chrono::milliseconds period, loopcheck::Callback callback) {
    event* timer = add(EV_PERSIST, std::move(callback));
    restart_timer(timer, period);
    return timer;
  }
  void restart_timer(event* timer, std::chrono::milliseconds delay) {
    const timeval wait{delay.count() / 1000, delay.count() % 1000 * 1000};
    event_add(timer, &wait);
  }
  void cancel_timer(event* timer) { event_del(timer); }

 private:
  // Without this flag, the precision is that of the kernel's coarse clock.
  static event_base* new_base() {
    const std::unique_ptr<event_config, decltype(&event_config_free)> config(event_config_new(),
                                                                             event_config_free);
    event_config_set_flag(config.get(), EVENT_BASE_FLAG_PRECISE_TIMER);
    return event_base_new_with_config(config.get());
  }

  event* add(short flags, loopcheck::Callback callback) {
    Event& added = events_.emplace_back(Event{std::move(callback)});
    const auto call = [](evutil_socket_t, short, void* entry) {
      static_cast<Event*>(entry)->callback();
    };
    added.handle.reset(event_new(base_.get(), -1, flags, call, &added));
    return added.handle.get();
  }

  std::unique_ptr<event_base, decltype(&event_base_free)> base_{new_base(), event_base_free};
  std::list<Event> events_;
};
