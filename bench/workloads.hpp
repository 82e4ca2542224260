#pragma once

#include <benchmark/benchmark.h>

#include <vector>

#include "properties/random.hpp"

// The work that every loop is given. A benchmark is named "work/loop", and counts items per second
// of CPU time.
namespace loopcheck::bench {

inline constexpr int kChainLength = 1'000'000;

inline std::vector<int> random_numbers(std::size_t count, int least, int most) {
  Random random(1, count);
  std::vector<int> numbers(count);
  for (int& number : numbers) number = random.between(least, most);
  return numbers;
}

/// Timers has start(index, delay in ms), cancel(index), run(), and a count of those that `fired`.
/// Making and destroying the loop and the timers' storage is not measured.
template <class Timers>
void set_and_fire(benchmark::State& state) {
  const std::vector<int> delays = random_numbers(static_cast<std::size_t>(state.range(0)), 1, 200);
  Timers timers(delays.size());
  const auto round = [&] {
    timers.fired = 0;
    for (std::size_t index = 0; index < delays.size(); ++index) timers.start(index, delays[index]);
    timers.run();
    if (timers.fired != delays.size()) state.SkipWithError("not every timer fired");
  };
  round();
  for ([[maybe_unused]] auto iteration : state) round();
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

template <class Timers>
void cancel_and_set(benchmark::State& state) {
  const auto live = static_cast<std::size_t>(state.range(0));
  const std::vector<int> delays = random_numbers(kChainLength, 1000, 60'000);
  const std::vector<int> victims = random_numbers(kChainLength + 1, 0, static_cast<int>(live) - 1);
  Timers timers(live);
  for (std::size_t index = 0; index < live; ++index) timers.start(index, delays[index]);
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t step = 0; step < delays.size(); ++step) {
      timers.cancel(static_cast<std::size_t>(victims[step]));
      timers.start(static_cast<std::size_t>(victims[step]), delays[step]);
    }
  }
  state.SetItemsProcessed(state.iterations() * kChainLength);
}

// The timers' own waiting takes a fifth of a second per iteration, so their number is fixed.
#define LOOPCHECK_BENCH_TIMERS(Timers, name) \
  BENCHMARK(set_and_fire<Timers>)            \
      ->Name("set_and_fire/" name)           \
      ->Arg(100'000)                         \
      ->Arg(1'000'000)                       \
      ->Iterations(1);                       \
  BENCHMARK(cancel_and_set<Timers>)          \
      ->Name("cancel_and_set/" name)         \
      ->Arg(100'000)                         \
      ->Arg(1'000'000)                       \
      ->Iterations(1)

}  // namespace loopcheck::bench
