#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/trace.hpp"

namespace loopcheck::reference {

/// Difference constraints over whole numbers, checked as they are added. It keeps the least
/// solution; a constraint is impossible if raising its later variable raises its earlier one too.
class Constraints {
 public:
  using Variable = std::uint32_t;

  Variable add_variable();

  /// Adds `later >= earlier + gap`, and returns false if that is impossible. After that, only
  /// roll_back may be called.
  bool require(Variable later, Variable earlier, Millis gap);

  struct Mark {
    std::size_t edges;
    std::size_t changes;
  };
  Mark mark() const { return {edge_sources_.size(), changes_.size()}; }
  void roll_back(Mark mark);

  /// For each variable, the least that it can exceed `origin` by; nothing if there is no bound.
  std::vector<std::optional<Millis>> least_gaps_from(Variable origin) const;

  /// The edges followed so far, for a budget.
  std::uint64_t effort() const { return effort_; }

 private:
  struct Edge {
    Variable later;
    Millis gap;
  };

  std::vector<Millis> values_;
  std::vector<std::vector<Edge>> edges_;
  std::vector<Variable> edge_sources_;
  /// Each variable that was raised, with its value before.
  std::vector<std::pair<Variable, Millis>> changes_;
  mutable std::uint64_t effort_ = 0;
};

}  // namespace loopcheck::reference
