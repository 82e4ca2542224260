#pragma once

#include <gtest/gtest.h>

#include <loopcheck/adapter.hpp>
#include <string>

namespace loopcheck::kit {

/// What the generated programs of one property use.
enum class Area : std::uint8_t { Tasks, Timers, Cancelling, Microtasks, Promises, Everything };

struct Outcome {
  enum class Status : std::uint8_t { Passed, Failed, Skipped };

  Status status;
  /// Why it was skipped; or the rule, the shrunk program and how to repeat the run.
  std::string message;
};

/// Runs one RapidCheck property, which RC_PARAMS configures.
Outcome check(const Subject& subject, Area area);

}  // namespace loopcheck::kit

#define LOOPCHECK_TEST_AREA(Suite, Adapter, Name)                                    \
  TEST(Suite, Name) {                                                                \
    using namespace ::loopcheck::kit;                                                \
    const Outcome outcome = check(kSubject<Adapter>, Area::Name);                    \
    if (outcome.status == Outcome::Status::Skipped) GTEST_SKIP() << outcome.message; \
    EXPECT_TRUE(outcome.status == Outcome::Status::Passed) << outcome.message;       \
  }

/// Defines the tests Suite.Tasks, Suite.Timers and so on.
#define LOOPCHECK_TEST_SUITE(Suite, Adapter)      \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Tasks)      \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Timers)     \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Cancelling) \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Microtasks) \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Promises)   \
  LOOPCHECK_TEST_AREA(Suite, Adapter, Everything) \
  static_assert(true)
