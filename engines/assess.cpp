#include "engines/assess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engines/timing.hpp"
#include "properties/campaign/compare.hpp"
#include "reference/reference.hpp"

namespace loopcheck::engines {
namespace {

std::optional<Feature> feature_needed_by(const Program& program, NodeId id) {
  using enum Feature;
  const Node& node = program[id];
  if (program.text(id) == u"fromAsync") return FromAsync;
  if (program.text(id) == u"postTask") return PostedTasks;
  if (program.text(id).starts_with(u"Abort") && node.kind == Kind::Identifier) return Signals;
  if (node.kind == Kind::Click) return Clicks;
  if (node.kind == Kind::Await) return Async;
  switch (node.name) {
    case "queueMicrotask"_name: return Microtasks;
    case "withResolvers"_name: return WithResolvers;
    case "try"_name: return PromiseTry;
    case "finally"_name: return Finally;
    case "allSettled"_name:
    case "any"_name: return Combinators;
    case "setTimeout"_name: return Timeouts;
    case "setInterval"_name:
    case "clearInterval"_name: return Intervals;
    case "clearTimeout"_name:
    case "clearImmediate"_name: return Clears;
    case "setImmediate"_name: return Immediates;
    case "nextTick"_name: return Ticks;
    case "now"_name: return BusyWaits;
    case "unref"_name: return Unref;
    case "refresh"_name: return Refresh;
    case "readFile"_name:
    case "stat"_name: return Io;
    case "MessageChannel"_name: return Ports;
    case "dispatchEvent"_name: return Events;
    case "fetch"_name: return Fetch;
    case "requestAnimationFrame"_name: return Frames;
    case "requestIdleCallback"_name: return Idle;
    case "MutationObserver"_name: return Mutations;
    default: return std::nullopt;
  }
}

/// The harness does not see the timers that Node's own modules and AbortSignal start.
bool harness_sees_all_timers(const Program& program) {
  return std::ranges::none_of(program.walk(program.root), [&](NodeId id) {
    const bool names_a_module =
        program[id].kind == Kind::String || program[id].kind == Kind::Import;
    return program[id].name == "timeout"_name ||
           (names_a_module && program.text(id).find(u"timers") != std::u16string_view::npos);
  });
}

std::optional<Mistiming> late_timer(const TestCase& test, const Observed& observed,
                                    const Run& nearest, const Engine& engine) {
  constexpr std::int64_t kLittleWork = 20'000;
  if (engine.has_fake_clock) return late_on_a_fake_clock(observed.timers, test.profile);
  // Any other API may load a module when it is first used, and so hold a timer up on every try.
  const auto may_take_time = [&](NodeId id) {
    const Node& node = test.program[id];
    return node.kind == Kind::New || node.kind == Kind::Throw || node.kind == Kind::Import ||
           node.name == "now"_name || node.name == "require"_name || node.name == "fetch"_name ||
           node.name == "timeout"_name;
  };
  if ((observed.company != Company::None && !engine.is_browser) || nearest.steps > kLittleWork ||
      std::ranges::any_of(test.program.walk(test.program.root), may_take_time))
    return std::nullopt;
  return late_on_a_real_clock(observed.timers, test.profile);
}

/// Among other programs, timers come in another order each time, so a line's number says little.
std::string departure_in_company(const Judgement& judgement, const Lines& expected,
                                 const Lines& log) {
  const Slip slip = judgement.departure.slip;
  return fmt::format(
      "`{}` for `{}`", slip == Slip::Lost || judgement.at >= log.size() ? "" : log[judgement.at],
      slip == Slip::Extra || judgement.followed >= expected.size() ? ""
                                                                   : expected[judgement.followed]);
}

}  // namespace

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

Features features_needed_by(const Program& program) {
  Features needed;
  for (const NodeId id : program.walk(program.root)) {
    if (program[id].kind == Kind::String) continue;
    if (const std::optional<Feature> feature = feature_needed_by(program, id)) needed.set(*feature);
  }
  return needed;
}

std::optional<std::string> why_it_cannot_run(const Program& program, const Run& pinned,
                                             const Engine& engine) {
  const Features needed = features_needed_by(program);
  for (const auto& [feature, reason] : engine.left_out) {
    if (needed.has(feature) && engine.unavailable.has(feature))
      return fmt::format("it needs `{}`: {}", info_of(feature).name, reason);
  }
  if (!pinned.ran_to_its_end()) return pinned.message.substr(0, pinned.message.find('\n'));
  if (leaves_something_behind(pinned.trace, engine.profile)) {
    return engine.profile == Profile::Node ? "it leaves a port open, so the process would never end"
                                           : "it leaves a rejection unhandled";
  }
  if (std::chrono::microseconds(pinned.trace.events.back().time) > kLongestProgram)
    return fmt::format("it takes over {} s", kLongestProgram.count());
  return std::nullopt;
}

Assessment assess(const TestCase& test, const Observed& observed, const Engine& engine,
                  bool strict) {
  SearchOptions options{.strict = strict,
                        .waivers = engine.waivers,
                        .warm_loop = observed.company != Company::None || engine.launch.loads_late,
                        .shared_loop = observed.company == Company::Overlapped,
                        .deadline = std::chrono::steady_clock::now() + kSearchTime,
                        .interrupted = engine.launch.interrupted};
  // A log that is hard to explain is cheaper to get again, from a run alone.
  if (options.shared_loop) options.budget /= 100;
  const bool may_have_circled = engine.waivers.has(Rule::ResolveThenable) &&
                                (observed.end == End::Hung || observed.end == End::Failed);
  options.first_tries_without_waivers = !may_have_circled;
  const Executable executable =
      compile(test.program, observed.ran_as_script ? Entry::Script : test.entry);
  // A way through the choices may have no end, and is then best cut off early.
  if (run_program(executable, test.profile, reference::make_pinned_scheduler,
                  {.limits = kSmallLimits})
          .ran_to_its_end())
    options.limits = kSmallLimits;
  if (!engine.has_fake_clock && !options.shared_loop && harness_sees_all_timers(test.program)) {
    for (const ObservedTimer& timer : observed.timers) options.timer_starts.push_back(timer.start);
  }
  const Judgement judgement = judge(executable, test.profile, observed.lines, options);
  if (options.interrupted != nullptr && *options.interrupted) throw Interrupted{};
  const Run& nearest = judgement.nearest;
  Assessment result{.expected = nearest.trace.lines(),
                    .difference = judgement.difference,
                    .callbacks = nearest.callbacks,
                    .search_runs = judgement.runs};
  const auto conclude = [&](Verdict verdict, std::string departure, const std::string& more) {
    result.verdict = verdict;
    result.explanation = departure + more;
    result.departure = std::move(departure);
    return std::move(result);
  };
  const auto fail = [&](Symptom symptom, Rule rule, std::string departure,
                        const std::string& more) {
    result.signature = {symptom, rule, test, nearest.trace, judgement.departure};
    return conclude(Verdict::Fail, std::move(departure), more);
  };
  const auto fail_at_the_line = [&] {
    const std::string whole = describe_departure(judgement, observed.lines);
    const std::size_t place = std::min(whole.rfind(", but what could come"), whole.size());
    Assessment failure = fail(static_cast<Symptom>(judgement.departure.slip), judgement.rule,
                              whole.substr(0, place), whole.substr(place));
    if (options.shared_loop)
      failure.departure = departure_in_company(judgement, failure.expected, observed.lines);
    return failure;
  };
  const std::string errors =
      observed.errors.empty() ? "" : ". Its stderr ends:\n" + observed.errors;

  if (observed.end == End::Crashed)
    return fail(Symptom::Crash, Rule::ExactlyOnce, observed.detail, errors);
  if (const std::optional<Mistiming> early =
          early_timer(observed.timers, test.profile, engine.waivers))
    return fail(Symptom::EarlyTimer, early->rule, "a timer is early", ": " + early->explanation);
  // The end of a company's process is not that of any one program.
  if (options.shared_loop && observed.end == End::Failed)
    return fail(Symptom::Exit, Rule::ExactlyOnce, observed.detail, errors);
  if (judgement.verdict == Verdict::Fail && judgement.at < observed.lines.size())
    return fail_at_the_line();

  // No line is known to be out of order, so what remains is how the run ended.
  // Promises/A+ recurses without end on a circle of adoptions. Only such a circle cites this rule.
  if (may_have_circled && nearest.trace.cites(Rule::ResolveThenable)) {
    result.difference = Rule::ResolveThenable;
    return result;
  }
  const int due_exit_code = test.profile == Profile::Browser ? 0 : nearest.exit_code;
  // Past a waived rule, the nearest run says nothing of how this one should end.
  const bool is_cut_short = judgement.difference && engine.waivers.has(*judgement.difference);
  const bool ends_as_due =
      observed.end != End::Hung && (observed.exit_code == due_exit_code || is_cut_short);
  if (observed.end == End::Undecided)
    return conclude(Verdict::Inconclusive, observed.detail, errors);
  if (!nearest.why_inexact.empty() && !ends_as_due)
    return conclude(Verdict::Inconclusive, std::string(nearest.why_inexact), "");
  if (observed.end == End::Hung)
    return fail(Symptom::Hang, rule_for_a_hang(nearest.trace, test.profile), observed.detail,
                errors);
  if (judgement.verdict == Verdict::Inconclusive)
    return conclude(Verdict::Inconclusive, judgement.why_inconclusive, "");
  if (ends_as_due || (observed.exit_code == 0 && test.profile != Profile::Node)) {
    if (judgement.verdict != Verdict::Pass) return fail_at_the_line();
    const std::optional<Mistiming> late = late_timer(test, observed, nearest, engine);
    return late && !engine.waivers.has(late->rule)
               ? fail(Symptom::LateTimer, late->rule, "a timer is late", ": " + late->explanation)
               : result;
  }
  // A lost report says more than the exit code that it leads to.
  if (judgement.verdict == Verdict::Fail &&
      (observed.exit_code == 0 || judgement.rule != Rule::ExactlyOnce ||
       test.profile != Profile::Node)) {
    Assessment lost = fail_at_the_line();
    if (observed.exit_code != 0) lost.explanation += "; " + observed.detail + errors;
    return lost;
  }
  const std::string ending = fmt::format("the process ended with exit code {}", observed.exit_code);
  if (engine.waivers.has(Rule::ExitCode)) return result;
  if (test.profile == Profile::Node)
    return fail(Symptom::Exit, Rule::ExitCode, ending,
                fmt::format(", and not {}{}", due_exit_code, errors));
  return due_exit_code == 1 ? result
                            : conclude(Verdict::Inconclusive, ending,
                                       ", which no rule of this profile covers" + errors);
}

}  // namespace loopcheck::engines
