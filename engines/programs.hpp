#pragma once

#include "engines/engine.hpp"
#include "properties/campaign/campaign.hpp"
#include "properties/programs/suite.hpp"

namespace loopcheck::engines {

/// The generated programs of a run on an engine, each a function of its index.
class Programs {
 public:
  Programs(const Engine& engine, const Workload& workload, bool strict);

  /// How those that need no process of their own are run.
  Company usual_company() const { return company_; }
  Company company_at(std::uint64_t index) const;
  TestCase at(std::uint64_t index) const;
  /// Empty for a random program.
  std::string name_at(std::uint64_t index) const;

 private:
  std::uint64_t seed_;
  bool is_browser_;
  Company company_;
  GeneratorOptions alone_;
  /// What the harness can keep apart in a process that has other programs.
  GeneratorOptions shared_;
  Suite suite_;
};

}  // namespace loopcheck::engines
