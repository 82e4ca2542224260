#include <cstdio>
#include <loopcheck/fuzz.hpp>

#include "properties/kit/trial.hpp"
#include "properties/programs/mutate.hpp"

namespace loopcheck::kit {

int fuzz_one(const Subject& subject, const std::uint8_t* data, std::size_t size) {
  const std::optional<TestCase> test =
      parse_input(as_text(data, size), generator_options_for(subject.capabilities));
  if (!test) return kRejectInput;
  const Trial trial = try_on(subject, *test);
  if (trial.verdict != Verdict::Fail)
    return trial.verdict == Verdict::Pass ? kKeepInput : kRejectInput;
  std::fputs(shrunk_trial(subject, *test, trial).report.c_str(), stderr);
  std::abort();
}

std::size_t fuzz_mutate(const Subject& subject, std::uint8_t* data, std::size_t size,
                        std::size_t most, unsigned seed) {
  return copy_text(
      mutate(as_text(data, size), seed, most, generator_options_for(subject.capabilities)), data);
}

std::size_t fuzz_cross_over(const Subject& subject, const std::uint8_t* first,
                            std::size_t first_size, const std::uint8_t* second,
                            std::size_t second_size, std::uint8_t* out, std::size_t most,
                            unsigned seed) {
  return copy_text(cross_over(as_text(first, first_size), as_text(second, second_size), seed, most,
                              generator_options_for(subject.capabilities)),
                   out);
}

}  // namespace loopcheck::kit
