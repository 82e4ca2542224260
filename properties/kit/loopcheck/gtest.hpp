#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <loopcheck/adapter.hpp>
#include <string>

namespace loopcheck::kit {

struct Outcome {
  enum class Status : std::uint8_t { Passed, Failed, Skipped };

  Status status;
  /// What was checked; why it was skipped; or the rule, the shrunk program and where it is saved.
  std::string message;
};

/// Runs the area's fixed programs and some random ones, as `seed` and `max_success` in RC_PARAMS
/// say.
Outcome check(const Subject& subject, Area area);

/// Passes, skips or fails the running test.
void report(const Outcome& outcome);

/// Adds a test for each .js and .mjs file in and below the folder, or one that fails if there is
/// no such folder.
bool register_cases(const Subject& subject, const std::string& suite,
                    const std::filesystem::path& folder, const char* file, int line);

}  // namespace loopcheck::kit

#define LOOPCHECK_TEST_AREA(Suite, Adapter, Name)                                         \
  TEST(Suite, Name) {                                                                     \
    ::loopcheck::kit::report(::loopcheck::kit::check(::loopcheck::kit::kSubject<Adapter>, \
                                                     ::loopcheck::kit::Area::Name));      \
  }

/// Defines the tests Suite.Tasks, Suite.Timers and so on.
#define LOOPCHECK_TEST_SUITE(Suite, Adapter)      \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Tasks)      \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Timers)     \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Cancelling) \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Intervals)  \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Restart)    \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Microtasks) \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Ticks)      \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Frames)     \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Promises)   \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Rejections) \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Everything) \
  static_assert(true)

/// Defines a test for each case: SuiteCases.NAME for those in the folder, and SuiteCorpus.NAME for
/// those that ship with loopcheck.
#define LOOPCHECK_TEST_CASES(Suite, Adapter, folder)                                         \
  [[maybe_unused]] static const bool loopcheck_cases_of_##Suite =                            \
      ::loopcheck::kit::register_cases(::loopcheck::kit::kSubject<Adapter>, #Suite "Cases",  \
                                       folder, __FILE__, __LINE__) &&                        \
      ::loopcheck::kit::register_cases(::loopcheck::kit::kSubject<Adapter>, #Suite "Corpus", \
                                       LOOPCHECK_CORPUS, __FILE__, __LINE__)
