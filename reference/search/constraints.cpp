#include "reference/search/constraints.hpp"

#include <queue>
#include <utility>

namespace loopcheck::reference {

Constraints::Variable Constraints::add_variable() {
  values_.push_back(0);
  edges_.emplace_back();
  return static_cast<Variable>(values_.size() - 1);
}

bool Constraints::require(Variable later, Variable earlier, Millis gap) {
  edges_[earlier].push_back({later, gap});
  edge_sources_.push_back(earlier);
  // The changes double as the queue of variables whose edges have to be followed.
  std::size_t next = changes_.size();
  const auto raise = [&](Variable variable, Millis least) {
    ++effort_;
    if (values_[variable] >= least) return true;
    changes_.emplace_back(variable, std::exchange(values_[variable], least));
    return variable != earlier;
  };
  if (!raise(later, values_[earlier] + gap)) return false;
  for (; next < changes_.size(); ++next) {
    const Variable raised = changes_[next].first;
    for (const Edge& edge : edges_[raised]) {
      if (!raise(edge.later, values_[raised] + edge.gap)) return false;
    }
  }
  return true;
}

void Constraints::roll_back(Mark mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back())
    values_[changes_.back().first] = changes_.back().second;
  for (; edge_sources_.size() > mark.edges; edge_sources_.pop_back())
    edges_[edge_sources_.back()].pop_back();
}

// Dijkstra's algorithm. Measured against the solution, no edge has negative slack.
std::vector<std::optional<Millis>> Constraints::least_gaps_from(Variable origin) const {
  std::vector<std::optional<Millis>> gaps(values_.size());
  effort_ += values_.size() / 8;
  using Entry = std::pair<Millis, Variable>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (queue.emplace(0, origin); !queue.empty();) {
    const auto [slack, variable] = queue.top();
    queue.pop();
    if (gaps[variable]) continue;
    gaps[variable] = values_[variable] - values_[origin] - slack;
    for (const Edge& edge : edges_[variable]) {
      ++effort_;
      if (!gaps[edge.later])
        queue.emplace(slack + values_[edge.later] - values_[variable] - edge.gap, edge.later);
    }
  }
  return gaps;
}

}  // namespace loopcheck::reference
