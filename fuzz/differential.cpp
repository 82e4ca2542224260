// Programs, mutated as trees, under the same comparison and invariants as `verify`.
#include <fmt/format.h>

#include "properties/campaign/compare.hpp"
#include "properties/programs/mutate.hpp"
#include "properties/subjects/optimized_scheduler.hpp"

using namespace loopcheck;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<TestCase> test = read_input(as_text(data, size), {});
  if (!test) return kRejectInput;
  // Many mutants never end, and the sooner they are cut off the more of them are tried.
  constexpr Limits kLimits{.steps = 100'000, .jobs = 500, .tasks = 300, .memory = 8 << 20};
  const Comparison comparison = compare(*test, make_optimized_scheduler, {.limits = kLimits});
  if (comparison.violation) {
    fmt::print(stderr, "{} is broken: {}\n", name_of(comparison.violation->rule),
               comparison.violation->explanation);
    std::abort();
  }
  return comparison.verdict == Verdict::Pass ? kKeepInput : kRejectInput;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  return copy_text(mutate(as_text(data, size), seed, most, {}), data);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second,
                                                 std::size_t second_size, std::uint8_t* out,
                                                 std::size_t most, unsigned seed) {
  return copy_text(
      cross_over(as_text(first, first_size), as_text(second, second_size), seed, most, {}), out);
}
