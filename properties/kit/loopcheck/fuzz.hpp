#pragma once

#include <cstddef>
#include <loopcheck/adapter.hpp>

namespace loopcheck::kit {

/// Names the loop whose findings are shrunk.
bool choose_fuzzed(const Subject& subject);
/// Runs a program on the loop, and aborts if it breaks a rule.
int fuzz_one(const Subject& subject, const std::uint8_t* data, std::size_t size);
std::size_t fuzz_mutate(const Subject& subject, std::uint8_t* data, std::size_t size,
                        std::size_t most, unsigned seed);
std::size_t fuzz_cross_over(const Subject& subject, const std::uint8_t* first,
                            std::size_t first_size, const std::uint8_t* second,
                            std::size_t second_size, std::uint8_t* out, std::size_t most,
                            unsigned seed);

}  // namespace loopcheck::kit

/// Defines libFuzzer's entry points. Inputs are programs, so a crash file can be read.
#define LOOPCHECK_FUZZ_TARGET(Adapter)                                                          \
  [[maybe_unused]] static const bool loopcheck_fuzzes =                                         \
      ::loopcheck::kit::choose_fuzzed(::loopcheck::kit::kSubject<Adapter>);                     \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {           \
    return ::loopcheck::kit::fuzz_one(::loopcheck::kit::kSubject<Adapter>, data, size);         \
  }                                                                                             \
  extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,          \
                                                 std::size_t most, unsigned seed) {             \
    return ::loopcheck::kit::fuzz_mutate(::loopcheck::kit::kSubject<Adapter>, data, size, most, \
                                         seed);                                                 \
  }                                                                                             \
  extern "C" std::size_t LLVMFuzzerCustomCrossOver(                                             \
      const std::uint8_t* first, std::size_t first_size, const std::uint8_t* second,            \
      std::size_t second_size, std::uint8_t* out, std::size_t most, unsigned seed) {            \
    return ::loopcheck::kit::fuzz_cross_over(::loopcheck::kit::kSubject<Adapter>, first,        \
                                             first_size, second, second_size, out, most, seed); \
  }                                                                                             \
  static_assert(true)
