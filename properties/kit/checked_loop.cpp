#include "properties/kit/checked_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "properties/campaign/source_file.hpp"

namespace loopcheck::kit {
namespace {

struct AreaInfo {
  bool Capabilities::* group;
  std::string_view members;
  /// What the area is about. Its programs also use the basic areas before it.
  Features features;
  bool is_basic = false;
  /// The profile whose programs have its API, if not all do.
  std::optional<Profile> language = {};
};

// In the order of Area.
const std::array<AreaInfo, kAreaCount - 1>& area_table() {
  using enum Feature;
  using Has = Capabilities;
  // clang-format off
  static const std::array<AreaInfo, kAreaCount - 1> table{{
      {&Has::tasks, "void post(Callback)", {Immediates, WindowMessages}, true},
      {&Has::timers, "Timer set_timer(milliseconds, Callback)", {Timeouts, BusyWaits, LongDelays}, true},
      {&Has::cancelling, "void cancel_timer(Timer&)", {Clears}, true},
      {&Has::intervals, "Timer set_interval(milliseconds, Callback), with cancel_timer", {Intervals}},
      {&Has::restart, "void restart_timer(Timer&, milliseconds)", {Refresh}, false, Profile::Node},
      {&Has::microtasks, "void queue_microtask(Callback)", {Microtasks}, true},
      {&Has::ticks, "void next_tick(Callback)", {Ticks}, false, Profile::Node},
      {&Has::frames, "Frame request_frame(FrameCallback), with void cancel_frame(Frame&)", {Frames}, false, Profile::Browser},
      {&Has::promises, "Promise make_promise(), with fulfill, reject, adopt and then", {Promises, Async, Finally, Combinators, Rejections, Thenables}, true},
      {&Has::rejections, "void on_unhandled_rejection(Promise&, Callback)", {UnhandledRejections}, false, Profile::Browser},
  }};
  // clang-format on
  return table;
}

Terms terms_of(const Contract& contract, const Capabilities& has) {
  constexpr std::array kProfileOf{Profile::Core, Profile::Browser, Profile::Node};
  if (contract.precision.count() <= 0 || contract.longest_delay.count() <= 0)
    throw UsageError("the contract's precision and longest_delay have to be above 0");
  Terms terms{.profile = kProfileOf.at(contract.profile),
              .unordered_ties = contract.unordered_ties,
              .cached_clock = contract.cached_clock,
              .precision = contract.precision.count(),
              .has_virtual_time = has.virtual_time};
  for (const std::string& name : contract.waived) {
    const std::optional<Rule> rule = rule_named(name);
    if (!rule) {
      throw UsageError(fmt::format(
          "the contract waives `{}`, which is no rule; `loopcheck rules` lists them", name));
    }
    terms.waived.set(index_of(*rule));
  }
  if (contract.unordered_tasks)
    terms.waived.set(index_of(rule_for_fifo(Source::Immediate, terms.profile)));
  return terms;
}

}  // namespace

CheckedLoop::CheckedLoop(const Subject& adapter)
    : subject(adapter),
      contract(adapter.contract()),
      terms(terms_of(contract, adapter.capabilities)) {}

std::string_view CheckedLoop::missing_for(Area area) const {
  if (area == Area::Everything) return "";
  const AreaInfo& info = area_table()[static_cast<std::size_t>(area)];
  return subject.capabilities.*info.group ? "" : info.members;
}

std::vector<Area> CheckedLoop::areas() const {
  std::vector<Area> all;
  for (std::size_t index = 0; index < kAreaCount; ++index) {
    if (missing_for(static_cast<Area>(index)).empty()) all.push_back(static_cast<Area>(index));
  }
  return all;
}

GeneratorOptions CheckedLoop::generator_for(Area area) const {
  using enum Feature;
  const Capabilities& has = subject.capabilities;
  GeneratorOptions options{.profile = terms.profile,
                           .features = {Language, Bursts, Relays},
                           .size = 16,
                           .longest_delay = has.virtual_time ? 20 : 4,
                           .is_for_an_adapter = true};
  const auto own = static_cast<std::size_t>(area);
  for (std::size_t index = 0; index <= std::min(own, area_table().size() - 1); ++index) {
    const AreaInfo& info = area_table()[index];
    if (has.*info.group && (info.is_basic || index == own || area == Area::Everything))
      options.features.add(info.features);
    if (index == own) options.profile = info.language.value_or(terms.profile);
  }
  // A page has no plain way to queue a task.
  if (area == Area::Tasks && terms.profile == Profile::Browser) options.profile = Profile::Core;
  if (area == Area::Rejections && terms.profile == Profile::Node) options.profile = Profile::Node;
  if (!has.virtual_time || contract.longest_delay.count() < INT32_MAX)
    options.features.remove({LongDelays});
  if (!has.microtasks) options.features.remove({Thenables});
  options.longest_delay =
      static_cast<int>(std::min<Millis>(options.longest_delay, contract.longest_delay.count()));
  return options;
}

std::vector<FixedProgram> CheckedLoop::fixed_programs_of(Area area) const {
  if (area == Area::Everything) return {};
  const GeneratorOptions options = generator_for(area);
  Features others = options.features;
  others.remove(area_table()[static_cast<std::size_t>(area)].features);
  std::vector<FixedProgram> programs = fixed_programs(options);
  std::erase_if(programs, [&](const FixedProgram& program) { return program.needs_only(others); });
  return programs;
}

std::vector<std::string> CheckedLoop::declarations() const {
  const Contract usual;
  std::vector<std::string> all;
  if (contract.unordered_ties) all.emplace_back("unordered_ties");
  if (contract.unordered_tasks) all.emplace_back("unordered_tasks");
  if (contract.cached_clock) all.emplace_back("cached_clock");
  if (contract.precision != usual.precision)
    all.push_back(fmt::format("precision of {} us", contract.precision.count()));
  if (contract.longest_delay != usual.longest_delay)
    all.push_back(fmt::format("longest_delay of {} ms", contract.longest_delay.count()));
  if (contract.starts_in_a_callback) all.emplace_back("starts_in_a_callback");
  for (const std::string& rule : contract.waived) all.push_back("waived " + rule);
  return all;
}

}  // namespace loopcheck::kit
