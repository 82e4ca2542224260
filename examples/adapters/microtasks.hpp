#pragma once

#include <deque>
#include <loopcheck/adapter.hpp>

/// The queue that an embedder adds to a loop that has none.
class Microtasks {
 public:
  void push(loopcheck::Callback callback) { queue_.push_back(std::move(callback)); }

  void drain() {
    for (; !queue_.empty(); queue_.pop_front()) queue_.front()();
  }

 private:
  std::deque<loopcheck::Callback> queue_;
};

/// Draining once per turn of the loop is the usual mistake.
enum class Drain : std::uint8_t { AfterEachCallback, OncePerTurn };
