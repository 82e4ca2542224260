#pragma once

#include <loopcheck/adapter.hpp>

#include "properties/oracles/contract.hpp"
#include "properties/programs/suite.hpp"

namespace loopcheck::kit {

inline constexpr std::size_t kAreaCount = static_cast<std::size_t>(Area::Everything) + 1;

/// An adapter with its contract, and the programs that it can run.
class CheckedLoop {
 public:
  /// Throws UsageError for a contract that makes no sense.
  explicit CheckedLoop(const Subject& adapter);

  /// The members that the adapter lacks for this area; empty if it has them.
  std::string_view missing_for(Area area) const;
  /// Those that it has the members for.
  std::vector<Area> areas() const;
  GeneratorOptions generator_for(Area area) const;
  /// Each belongs to one area, so that a suite runs it once.
  std::vector<FixedProgram> fixed_programs_of(Area area) const;
  /// What the contract loosens, as it would be declared.
  std::vector<std::string> declarations() const;

  const Subject& subject;
  const Contract contract;
  const Terms terms;
};

}  // namespace loopcheck::kit
