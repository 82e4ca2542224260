#pragma once

#include <csignal>
#include <cstdlib>
#include <string_view>

#include "examples/adapters/small_loop.hpp"

/// Has the fault that the variable FAULT names.
struct FaultyLoop : SmallLoop {
  static bool has(std::string_view fault) {
    const char* chosen = std::getenv("FAULT");
    return chosen != nullptr && chosen == fault;
  }

  Key key_for(Millis delay) override {
    if (timers_.size() == 2 && has("crash")) std::raise(SIGSEGV);
    while (timers_.size() == 2 && has("hang")) std::raise(SIGCONT);
    const Key key = SmallLoop::key_for(delay);
    return {key.first, has("ties") ? -key.second : key.second};
  }
};
