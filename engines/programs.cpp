#include "engines/programs.hpp"

namespace loopcheck::engines {
namespace {

using enum Feature;

// Node's habits can be judged only on a loop that the program has to itself, and a fake clock can
// be advanced for only one program at a time.
Company company_on(const Engine& engine, bool strict) {
  if (engine.is_browser || (engine.can_overlap && engine.launch.has_windows) ||
      (engine.can_overlap && !strict))
    return Company::Overlapped;
  return engine.can_batch ? Company::InTurn : Company::None;
}

GeneratorOptions options_for(const Engine& engine, GeneratorOptions options) {
  options.profile = engine.profile;
  options.size = 16;
  options.most_queued_tasks = engine.most_queued_tasks;
  options.jobs_may_wait = engine.waivers.synchronous.any() || engine.waivers.puts_off_jobs();
  options.adopts_in_circles = !engine.waivers.has(Rule::ResolveThenable);
  options.features.add(Features::recent());
  for (const auto& [feature, reason] : engine.left_out) options.features.set(feature, false);
  return options;
}

}  // namespace

Programs::Programs(const Engine& engine, const Workload& workload, bool strict)
    : seed_(workload.seed),
      is_browser_(engine.is_browser),
      company_(company_on(engine, strict)),
      alone_(options_for(engine, workload.generator)),
      shared_(alone_),
      suite_(seed_, alone_) {
  shared_.features.remove({FatalErrors, ExitEvents});
  // The harness cannot tell when a program that uses these is over, and the next may begin.
  if (company_ == Company::InTurn)
    shared_.features.remove({Unref, Refresh, Io, TimersPromises, Ports, Throws, UnhandledRejections,
                             Signals, Emitters, TimerHandles});
}

Company Programs::company_at(std::uint64_t index) const {
  // A frame is as fresh as a page.
  if (is_browser_) return company_;
  if (const FixedProgram* fixed = suite_.fixed_at(index))
    return fixed->needs_own_process() || !fixed->needs_only(shared_.features) ? Company::None
                                                                              : company_;
  // Faults in how a process starts and ends need fresh ones, each of which costs as much as 50
  // overlapped programs.
  const std::uint64_t period = company_ == Company::Overlapped ? 64 : 4;
  return index % period == 0 ? Company::None : company_;
}

TestCase Programs::at(std::uint64_t index) const {
  if (const FixedProgram* fixed = suite_.fixed_at(index)) return fixed->test();
  if (company_at(index) != Company::None) {
    GeneratorOptions options = shared_;
    // A busy wait holds up the whole company, which makes the timers of the others overdue too.
    if (company_ == Company::Overlapped && index % 16 != 2) options.features.set(BusyWaits, false);
    return generate(seed_, index, options);
  }
  TestCase test = generate(seed_, index, alone_);
  if (index % 3 != 0 || test.profile != Profile::Node || !runs_as_module(test.program)) return test;
  return as_module(std::move(test), seed_, index, alone_.features);
}

std::string Programs::name_at(std::uint64_t index) const {
  const FixedProgram* fixed = suite_.fixed_at(index);
  return fixed != nullptr ? fixed->name() : "";
}

}  // namespace loopcheck::engines
