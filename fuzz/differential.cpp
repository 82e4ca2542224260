// Programs, mutated as trees, under the same comparison and invariants as `verify`.
#include <fmt/format.h>

#include <array>

#include "properties/campaign/compare.hpp"
#include "properties/faults/faults.hpp"
#include "properties/programs/mutate.hpp"
#include "properties/subjects/optimized_scheduler.hpp"

using namespace loopcheck;

namespace {

/// libFuzzer keeps an input that makes one of these count otherwise than before.
[[gnu::section("__libfuzzer_extra_counters")]] std::array<std::uint8_t, 1U << 13> orderings;

/// Which kind of work ran after which, by what rule, and what the first did meanwhile to other
/// work.
void count_orderings(const Trace& trace) {
  std::size_t before = 0;
  std::size_t deed = 0;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::Cancel || event.kind == EventKind::Refresh ||
        event.kind == EventKind::Ref || event.kind == EventKind::Throw)
      deed = static_cast<std::size_t>(event.kind);
    if (event.kind != EventKind::Begin) continue;
    const auto source = static_cast<std::size_t>(trace.works[event.work].source);
    orderings[(((before * 31 + deed) * 31 + source) * 131 + index_of(event.rule)) %
              orderings.size()] = 1;
    before = source;
    deed = 0;
  }
}

/// LOOPCHECK_INJECT names a fault to put in place of the optimized scheduler.
const SchedulerFactory& candidate() {
  static const char* const fault = std::getenv("LOOPCHECK_INJECT");
  static const SchedulerFactory factory = [] {
    if (fault == nullptr) return SchedulerFactory(make_optimized_scheduler);
    if (fault_named(fault) == nullptr)
      throw std::invalid_argument("LOOPCHECK_INJECT: no such fault");
    return fault_named(fault)->factory;
  }();
  return factory;
}

/// A program of Node's runs as a script and as a module, if it can be both.
Comparison compare_each_way(TestCase test) {
  // Many mutants never end, and the sooner they are cut off the more of them are tried.
  constexpr Limits kLimits{.steps = 100'000, .jobs = 500, .tasks = 300, .memory = 8 << 20};
  Comparison comparison = compare(test, candidate(), {.limits = kLimits});
  count_orderings(comparison.expected.trace);
  if (comparison.verdict != Verdict::Pass || test.profile != Profile::Node ||
      test.entry == Entry::Module || !runs_as_module(test.program))
    return comparison;
  test.entry = Entry::Module;
  try {
    return compare(test, candidate(), {.limits = kLimits});
  } catch (const InputError&) {
    return comparison;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<TestCase> test = read_input(as_text(data, size));
  if (!test) return kRejectInput;
  const Verdict verdict = compare_each_way(std::move(*test)).verdict;
  if (verdict != Verdict::Fail) return verdict == Verdict::Pass ? kKeepInput : kRejectInput;
  test = parse_input(as_text(data, size));
  const std::optional<Violation> violation =
      test ? compare_each_way(std::move(*test)).violation : std::nullopt;
  if (!violation) return kRejectInput;
  fmt::print(stderr, "{} is broken: {}\n", name_of(violation->rule), violation->explanation);
  std::abort();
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
