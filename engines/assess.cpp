#include "engines/assess.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/compare.hpp"
#include "reference/reference.hpp"

namespace loopcheck::engines {
namespace {

/// Node itself is often up to 1 ms early by performance.now().
constexpr double kEarlyTolerance = 2;

// A repeat is measured from the interval's start, since browsers catch up after a late one.
std::optional<std::string> early_timer(const Observed& observed, Profile profile) {
  for (const ObservedTimer& timer : observed.timers) {
    const auto delay = static_cast<double>(coerced_delay(timer.delay, profile));
    for (std::size_t round = 1; round <= timer.fired_at.size(); ++round) {
      const double periods = timer.repeats ? static_cast<double>(round) : 1;
      const double waited = timer.fired_at[round - 1] - timer.start.before;
      if (waited < periods * (delay - kEarlyTolerance)) {
        return fmt::format("a timer that had to wait {} ms fired after {:.1f} ms", periods * delay,
                           waited);
      }
    }
  }
  return std::nullopt;
}

/// The harness does not see the timers that Node's own modules start.
bool harness_sees_all_timers(const Program& program) {
  return std::ranges::none_of(program.walk(program.root), [&](NodeId id) {
    const bool names_a_module =
        program[id].kind == Kind::String || program[id].kind == Kind::Import;
    return names_a_module && program.text(id).find(u"timers") != std::u16string_view::npos;
  });
}

}  // namespace

Run pinned_run(const TestCase& test) {
  return run_program(compile(test.program, test.entry), test.profile,
                     reference::make_pinned_scheduler, {.limits = kSmallLimits});
}

bool leaves_something_behind(const Trace& trace, Profile profile) {
  std::set<std::uint32_t> open_channels;
  std::set<std::uint32_t> closed_channels;
  std::set<PromiseId> rejected;
  std::set<PromiseId> handled;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::StartPort) open_channels.insert(event.subject / 2);
    if (event.kind == EventKind::ClosePort) closed_channels.insert(event.subject / 2);
    if (event.kind == EventKind::Reject) rejected.insert(event.subject);
    if (event.kind == EventKind::Attach) handled.insert(event.subject);
  }
  if (profile == Profile::Node) return !std::ranges::includes(closed_channels, open_channels);
  return profile != Profile::Browser && !std::ranges::includes(handled, rejected);
}

std::optional<std::string> why_it_cannot_run(const TestCase& test, Profile written_for,
                                             const Engine& engine) {
  if (written_for != engine.profile && written_for != Profile::Ecmascript)
    return fmt::format("it is for the {} profile", name_of(written_for));
  for (const NodeId id : test.program.walk(test.program.root)) {
    const Node& node = test.program[id];
    std::optional<Feature> needed;
    if (node.kind == Kind::Click) needed = Feature::Clicks;
    if (node.name == "withResolvers"_name) needed = Feature::WithResolvers;
    if (node.name == "queueMicrotask"_name) needed = Feature::Microtasks;
    if (needed && engine.left_out.contains(*needed)) return engine.left_out.at(*needed);
  }
  const Run run = pinned_run(test);
  if (!run.ran_to_its_end()) return run.message.substr(0, run.message.find('\n'));
  if (run.differs_from_real_output) return "it logs an error or takes a frame's time";
  if (run.logs_an_object && engine.name != "node")
    return "it logs an object, and only Node's way to print one is known";
  if (leaves_something_behind(run.trace, test.profile))
    return "it leaves a port open or a rejection unhandled";
  if (run.trace.events.back().time > 3000 * kMicrosPerMilli) return "it takes over 3 s";
  return std::nullopt;
}

Assessment assess(const TestCase& test, const Observed& observed, const Engine& engine,
                  bool strict) {
  SearchOptions options{.relaxed = strict ? RuleSet() : reference::relaxable_rules(),
                        .warm_loop = observed.was_batched,
                        .limits = kSmallLimits};
  if (!engine.has_fake_clock && harness_sees_all_timers(test.program)) {
    for (const ObservedTimer& timer : observed.timers) options.timer_starts.push_back(timer.start);
  }
  Judgement judgement =
      judge(compile(test.program, test.entry), test.profile, observed.lines, options);
  Assessment result{judgement.verdict, judgement.rule,
                    describe_departure(judgement, observed.lines), std::move(judgement.nearest),
                    judgement.runs};
  const auto conclude = [&](Verdict verdict, Rule rule, std::string explanation) {
    result.verdict = verdict;
    result.rule = rule;
    result.explanation = std::move(explanation);
    return std::move(result);
  };

  if (const std::optional<std::string> early = early_timer(observed, test.profile))
    return conclude(Verdict::Fail, Rule::TimerNotEarly, *early);
  if (observed.end == End::Hung || observed.end == End::Crashed)
    return conclude(Verdict::Fail, Rule::ExactlyOnce, observed.detail);
  if (judgement.verdict == Verdict::Inconclusive)
    return conclude(Verdict::Inconclusive, Rule::ExactlyOnce, judgement.why_inconclusive);
  if (judgement.verdict == Verdict::Fail && judgement.at < observed.lines.size()) return result;

  // All that was printed is in order, so what remains is how the run ended.
  if (observed.end == End::Undecided)
    return conclude(Verdict::Inconclusive, Rule::ExactlyOnce,
                    "the harness did not see the program's end");
  const bool should_fail = result.nearest.ending == Ending::Uncaught;
  if (observed.end == End::Failed && !should_fail)
    return conclude(Verdict::Fail, Rule::ExactlyOnce, observed.detail);
  if (judgement.verdict == Verdict::Pass && should_fail && observed.end != End::Failed &&
      test.profile == Profile::Node) {
    return conclude(Verdict::Fail, Rule::ThrowWithHandler,
                    "the process ended with exit code 0 after an uncaught error");
  }
  return result;
}

}  // namespace loopcheck::engines
