#pragma once

#include <loopcheck/gtest.hpp>

/// The report of the suite's first failure has to name the rule, and have the words in it.
template <class Adapter>
void expect_caught(loopcheck::kit::Area area, const std::string& rule,
                   const std::string& words = "") {
  const auto outcome = loopcheck::kit::check(loopcheck::kit::kSubject<Adapter>, area);
  EXPECT_EQ(outcome.status, loopcheck::kit::Outcome::Status::Failed);
  EXPECT_TRUE(outcome.message.starts_with("The loop breaks " + rule)) << outcome.message;
  EXPECT_NE(outcome.message.find(words), std::string::npos) << outcome.message;
}

/// The adapter without one of its declarations.
template <class Adapter, bool loopcheck::Contract::* Declaration>
struct Without : Adapter {
  static loopcheck::Contract contract() {
    loopcheck::Contract stricter = Adapter::contract();
    stricter.*Declaration = false;
    return stricter;
  }
};
