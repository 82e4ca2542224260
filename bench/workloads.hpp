#pragma once

#include <benchmark/benchmark.h>

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "properties/programs/random.hpp"

// The work that every loop is given. A benchmark is named "work/loop", and counts items per second
// of CPU time.
namespace loopcheck::bench {

inline constexpr int kItems = 1'000'000;

inline std::vector<int> random_numbers(std::size_t count, int least, int most) {
  Random random(1, count);
  std::vector<int> numbers(count);
  for (int& number : numbers) number = random.between(least, most);
  return numbers;
}

/// Timers has start and restart(index, delay in ms), cancel(index), turn(), run(), and a count of
/// those that `fired`. Making and destroying the loop and the timers' storage is not measured.
template <class Timers>
void set_and_fire(benchmark::State& state) {
  const auto count = static_cast<std::size_t>(state.range(0));
  // A few timers share a few deadlines, or waking up would be all that is measured.
  const std::vector<int> delays = random_numbers(count, 1, count > 1000 ? 200 : 2);
  const std::int64_t rounds = count > 1000 ? 1 : 50;
  Timers timers(count);
  const auto round = [&] {
    timers.fired = 0;
    timers.turn();
    for (std::size_t index = 0; index < count; ++index) timers.start(index, delays[index]);
    timers.run();
    if (timers.fired != count) state.SkipWithError("not every timer fired");
  };
  round();
  for ([[maybe_unused]] auto iteration : state) {
    for (std::int64_t again = 0; again < rounds; ++again) round();
  }
  state.SetItemsProcessed(state.iterations() * state.range(0) * rounds);
}

/// Gives random timers new delays, and turns the loop after every so many.
template <class Timers, bool Restarts>
void change_timers(benchmark::State& state) {
  const auto live = static_cast<std::size_t>(state.range(0));
  const auto turn_mask = static_cast<std::size_t>(state.range(1)) - 1;
  const std::vector<int> delays = random_numbers(kItems, 10'000, 70'000);
  const std::vector<int> victims = random_numbers(kItems + 1, 0, static_cast<int>(live) - 1);
  Timers timers(live);
  for (std::size_t index = 0; index < live; ++index) timers.start(index, delays[index]);
  // Each round pairs them anew. There are enough for a loop that tidies up now and then to do so.
  std::size_t shift = 0;
  for ([[maybe_unused]] auto iteration : state) {
    shift += 7;
    for (std::size_t step = 0; step < delays.size(); ++step) {
      const auto victim = static_cast<std::size_t>(victims[step]);
      const int delay = delays[step < shift ? step : step - shift];
      if constexpr (Restarts) {
        timers.restart(victim, delay);
      } else {
        timers.cancel(victim);
        timers.start(victim, delay);
      }
      if ((step & turn_mask) == 0) timers.turn();
    }
  }
  state.SetItemsProcessed(state.iterations() * kItems);
}

template <class Timers>
bool add_timer_benchmarks(const std::string& loop) {
  for (const std::int64_t live : {1000, 100'000, 1'000'000}) {
    benchmark::RegisterBenchmark(("set_and_fire/" + loop).c_str(), set_and_fire<Timers>)
        ->Arg(live)
        ->Iterations(1);
    for (const std::int64_t turn : {1, 16}) {
      const int rounds = loop == "loopcheck" ? 4 : 1;
      benchmark::RegisterBenchmark(("restart/" + loop).c_str(), change_timers<Timers, true>)
          ->Args({live, turn})
          ->Iterations(rounds);
      benchmark::RegisterBenchmark(("cancel_and_set/" + loop).c_str(), change_timers<Timers, false>)
          ->Args({live, turn})
          ->Iterations(rounds);
    }
  }
  return true;
}

/// `work` counts `done` up to kItems.
template <class Work>
void count_items(benchmark::State& state, Work work) {
  for ([[maybe_unused]] auto iteration : state) {
    int done = 0;
    work(done);
    if (done != kItems) state.SkipWithError("the work did not finish");
  }
  state.SetItemsProcessed(state.iterations() * kItems);
}

/// Calls `post` kItems times on another thread, while `run` runs on this one.
template <class Post, class Run>
void post_from_a_thread(Post post, Run run) {
  const std::jthread poster([own = std::move(post)]() mutable {
    auto send = std::move(own);
    for (int item = 0; item < kItems; ++item) send();
  });
  run();
}

/// libev and libuv only wake a loop, and their manuals leave the queue to a mutex.
class LockedQueue {
 public:
  void push(int* counter) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back({[](int* count) { ++*count; }, counter});
  }
  void run_all() {
    {
      const std::lock_guard lock(mutex_);
      taken_.swap(waiting_);
    }
    for (const Call& call : taken_) call.function(call.argument);
    taken_.clear();
  }

 private:
  struct Call {
    void (*function)(int*);
    int* argument;
  };

  std::mutex mutex_;
  std::vector<Call> waiting_;
  std::vector<Call> taken_;
};

}  // namespace loopcheck::bench
