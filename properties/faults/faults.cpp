#include <algorithm>

#include "properties/faults/catalogue.hpp"

namespace loopcheck {
namespace {

class Departing final : public reference::Environment {
 public:
  explicit Departing(Rule rule) : rule_(rule) {}

  std::size_t choose(Rule rule, std::size_t /*count*/) override { return rule == rule_ ? 1 : 0; }
  std::size_t choose_once(Rule rule, std::size_t count) override { return choose(rule, count); }

 private:
  Rule rule_;
};

}  // namespace

SchedulerFactory injected::departing_from(Rule rule) {
  return [rule](Host& host, Profile profile) {
    return reference::make_scheduler(host, profile, std::make_unique<Departing>(rule));
  };
}

std::span<const Fault> faults() {
  static const std::vector<Fault> catalogue = [] {
    std::vector<Fault> all;
    injected::add_promise_faults(all);
    injected::add_task_faults(all);
    injected::add_browser_faults(all);
    injected::add_node_faults(all);
    return all;
  }();
  return catalogue;
}

std::span<const Fault> deep_faults() {
  static const std::vector<Fault> catalogue = [] {
    std::vector<Fault> all;
    injected::add_deep_faults(all);
    return all;
  }();
  return catalogue;
}

const Fault* fault_named(std::string_view name) {
  for (const std::span<const Fault> catalogue : {faults(), deep_faults()}) {
    const auto found = std::ranges::find(catalogue, name, &Fault::name);
    if (found != catalogue.end()) return &*found;
  }
  return nullptr;
}

}  // namespace loopcheck
