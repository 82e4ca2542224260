#include "engines/signature.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/text.hpp"
#include "properties/oracles/blame.hpp"

namespace loopcheck::engines {
namespace {

using Traits = Signature::Traits;

constexpr std::array<std::string_view, 9> kSymptomNames{"lost",    "swapped",     "extra",
                                                        "changed", "early-timer", "exit-code",
                                                        "crash",   "hang",        "late-timer"};

void add_form_of_delay(const Program& program, NodeId call, Traits& traits) {
  const Symbol callee = program[program.child(call, 0)].name;
  if ((callee == "setImmediate"_name || callee == "nextTick"_name) && program[call].child_count > 2)
    traits.insert("arguments");
  if ((callee != "setTimeout"_name && callee != "setInterval"_name) ||
      program[call].child_count < 3)
    return;
  if (program[call].child_count > 3) traits.insert("arguments");
  const Node& delay = program[program.child(call, 2)];
  if (delay.kind == Kind::String) {
    traits.insert("string delay");
  } else if (delay.kind == Kind::Identifier) {
    traits.insert("delay " + to_utf8(program.symbols.text(delay.name)));
  } else if (delay.kind == Kind::Unary || delay.number < 0) {
    traits.insert("negative delay");
  } else if (delay.number > INT32_MAX || delay.number != std::trunc(delay.number)) {
    traits.insert(delay.number > INT32_MAX ? "huge delay" : "fractional delay");
  }
}

/// Ways of doing the same thing share a name, so that a fault keeps its traits however it is
/// shrunk.
void add_traits(const Program& program, NodeId id, Traits& traits) {
  const Node& node = program[id];
  if (node.kind == Kind::Call) add_form_of_delay(program, id, traits);
  if (node.kind == Kind::Property && program[program.child(id, 0)].name == "then"_name)
    traits.insert("thenable");
  if (node.kind == Kind::Unary && node.op == Op::Plus) traits.insert("number");
  if (node.kind == Kind::Function && node.flags.getter) traits.insert("getter");
  if (node.name == "this"_name) traits.insert("this");
  if (node.kind == Kind::ClassDeclaration) traits.insert("subclass");
  if (node.kind == Kind::Function && node.flags.generator && node.flags.async)
    traits.insert("async generator");
  if (node.kind == Kind::ForOf && node.flags.async) traits.insert("for await");
  if (node.kind == Kind::Yield && node.flags.generator) traits.insert("yield*");
  switch (node.name) {
    case "all"_name:
    case "allSettled"_name:
    case "race"_name:
    case "any"_name:
    case "setInterval"_name:
    case "timers/promises"_name:
    case "clearImmediate"_name:
    case "cancelAnimationFrame"_name:
    case "cancelIdleCallback"_name:
    case "abort"_name:
    case "beforeExit"_name:
    case "exit"_name:
    case "try"_name:
    case "finally"_name:
    case "refresh"_name:
    case "unref"_name:
    case "close"_name:
    case "dispatchEvent"_name:
    case "uncaughtException"_name:
    case "unhandledRejection"_name:
    case "rejectionHandled"_name:
    case "unhandledrejection"_name:
    case "rejectionhandled"_name: traits.insert(to_utf8(program.text(id))); break;
    default: break;
  }
}

/// Any plain job can stand in for any other, as the ruler against which a fault shows.
void add_kind_of(const Work& work, Traits& traits) {
  if (work.source == Source::Script) return;
  if (work.source != Source::Microtask) {
    traits.emplace(name_of(work.source));
  } else if (work.rule == Rule::FinallyCost || work.rule == Rule::Combinators ||
             work.rule == Rule::MutationCoalesce) {
    traits.emplace(name_of(work.rule));
  } else if (work.is_thenable_job) {
    traits.insert("adoption");
  }
}

Traits traits_behind(const Trace& trace, std::optional<std::size_t> event) {
  Traits traits;
  if (!event) return traits;
  const std::vector<WorkId> causes = trace.causes();
  std::vector<bool> seen(causes.size());
  for (WorkId work = trace.events[*event].work; work != kNoWork && !seen[work];
       work = causes[work]) {
    seen[work] = true;
    add_kind_of(trace.works[work], traits);
  }
  return traits;
}

}  // namespace

std::string_view name_of(Symptom symptom) {
  return kSymptomNames[static_cast<std::size_t>(symptom)];
}

std::optional<Symptom> symptom_named(std::string_view name) {
  const auto* found = std::ranges::find(kSymptomNames, name);
  if (found == kSymptomNames.end()) return std::nullopt;
  return static_cast<Symptom>(found - kSymptomNames.begin());
}

Signature::Signature(Symptom how, Rule broken, const TestCase& test, const Trace& nearest,
                     const Departure& departure)
    : symptom(how),
      rule(broken),
      behind_due(traits_behind(nearest, departure.due)),
      behind_came(traits_behind(nearest, how == Symptom::Swapped ? departure.came : std::nullopt)),
      works(nearest.works.size()),
      is_timeless(true) {
  if (how == Symptom::Extra || how >= Symptom::EarlyTimer) behind_due.clear();
  if (test.entry == Entry::Module) needs.insert("module");
  for (const NodeId id : test.program.walk(test.program.root)) add_traits(test.program, id, needs);
  constexpr std::size_t kLongQueue = 200;
  if (works > kLongQueue) needs.insert("long queue");
  for (const Work& work : nearest.works) {
    add_kind_of(work, needs);
    if (work.source == Source::Timer && work.delay <= INT32_MAX)
      longest_delay = std::max(longest_delay, work.delay);
    is_timeless &= is_job(work.source) || work.source == Source::Script ||
                   work.source == Source::Error ||
                   (test.profile == Profile::Node &&
                    (work.source == Source::Immediate || work.source == Source::Rejection));
  }
  for (const Event& event : nearest.events) {
    if (event.kind == EventKind::Reject) needs.insert("rejected promise");
    if (event.kind == EventKind::Cancel) needs.insert("cancel");
  }
}

bool Signature::may_lead_to(const Signature& other) const {
  return symptom == Symptom::Lost && other.symptom == Symptom::Hang && !needs.empty() &&
         std::ranges::includes(other.needs, needs);
}

bool Signature::is_akin_to(const Signature& other) const {
  // Much can serve as the ruler against which a fault shows.
  const auto particulars = [](Traits traits) {
    for (const char* plain : {"timer", "immediate", "tick", "cancel", "adoption",
                              "rejected promise", "combinators", "finally-cost", "module"})
      traits.erase(plain);
    return traits;
  };
  const Traits mine = particulars(needs);
  const Traits theirs = particulars(other.needs);
  const auto are_nested = [](const Traits& first, const Traits& second) {
    return std::ranges::includes(first, second) || std::ranges::includes(second, first);
  };
  if (rule == other.rule && !is_about_jobs(rule) && rule != Rule::ExactlyOnce &&
      rule != Rule::Drain)
    return true;
  // These say what is wrong more exactly than the APIs do.
  for (const Rule own : {Rule::NestingClamp, Rule::ResolveOnce}) {
    if ((rule == own) != (other.rule == own)) return false;
  }
  const auto only_one_has = [&](Rule named, const char* trait) {
    return (rule == named && !other.needs.contains(trait)) ||
           (other.rule == named && !needs.contains(trait));
  };
  if (only_one_has(Rule::ClearWins, "cancel") || only_one_has(Rule::NodeClearWins, "cancel"))
    return false;
  if (needs.contains("this") != other.needs.contains("this")) return false;
  if (!mine.empty() && !theirs.empty()) return are_nested(mine, theirs);
  if (needs.empty() != other.needs.empty())
    return is_about_jobs(rule) && is_about_jobs(other.rule) && mine == theirs;
  return are_nested(needs, other.needs) && (mine == theirs || is_same_kind(rule, other.rule));
}

bool Signature::explains(const Signature& other) const {
  if (symptom != other.symptom || !is_same_kind(rule, other.rule)) return false;
  // With nothing particular to it, a fault would explain any failure of its rule.
  if (needs.empty()) return other.needs.empty() && other.works <= 2 * works;
  const bool depends_on_delay =
      symptom == Symptom::Lost || symptom == Symptom::EarlyTimer || symptom == Symptom::LateTimer;
  return std::ranges::includes(other.needs, needs) &&
         std::ranges::includes(other.behind_due, behind_due) &&
         std::ranges::includes(other.behind_came, behind_came) && works <= 4 * other.works &&
         (!depends_on_delay || longest_delay <= std::max(other.longest_delay, 1.0));
}

}  // namespace loopcheck::engines
