// The two schedulers under the interpreter, whose own cost is in both figures.
#include "bench/workloads.hpp"
#include "model/run.hpp"
#include "properties/programs/generate.hpp"
#include "properties/subjects/optimized_scheduler.hpp"
#include "reference/reference.hpp"

namespace loopcheck::bench {
namespace {

void generated_programs(benchmark::State& state, const SchedulerFactory& factory) {
  constexpr std::uint64_t kCount = 200;
  std::vector<TestCase> tests;
  std::vector<Executable> executables;
  tests.reserve(kCount);
  executables.reserve(kCount);
  for (std::uint64_t index = 0; index < kCount; ++index)
    executables.push_back(compile(tests.emplace_back(generate(1, index)).program, Entry::Script));
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t index = 0; index < kCount; ++index)
      benchmark::DoNotOptimize(run_program(executables[index], tests[index].profile, factory));
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kCount));
}

BENCHMARK_CAPTURE(generated_programs, reference, reference::make_pinned_scheduler);
BENCHMARK_CAPTURE(generated_programs, loopcheck, make_optimized_scheduler);

}  // namespace
}  // namespace loopcheck::bench
