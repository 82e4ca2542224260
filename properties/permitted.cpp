#include "properties/permitted.hpp"

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "properties/blame.hpp"
#include "reference/reference.hpp"

namespace loopcheck {
namespace {

using reference::Explorer;

constexpr const char* kBudgetSpent = "the search ran out of its budget";
constexpr const char* kReadsClock =
    "the program reads the clock outside a busy wait, so its output may depend on the engine's "
    "speed";

/// The rule of the last decision that did not take the likeliest option.
std::optional<Rule> last_departure(const Explorer::Path& path) {
  const auto found = std::find_if(path.rbegin(), path.rend(),
                                  [](const auto& decision) { return decision.taken != 0; });
  return found == path.rend() ? std::nullopt : std::optional(found->rule);
}

/// Cancelled work leaves no log to be recognised by, so a line that no run explains is put down to
/// the last clear before it.
std::optional<Rule> rule_of_last_clear(const Trace& trace, std::size_t before, Profile profile) {
  std::vector<bool> has_run(trace.works.size());
  std::optional<Rule> rule;
  for (const Event& event : std::span(trace.events).first(before)) {
    if (event.kind == EventKind::Begin && !trace.works[event.work].repeats)
      has_run[event.work] = true;
    if (event.kind == EventKind::Cancel && !has_run[event.work])
      rule = rule_for_cancelling(trace.works[event.work].source, profile);
  }
  return rule;
}

Rule blame_line(const Trace& trace, const Lines& log, std::size_t at, Profile profile,
                Entry entry) {
  const Lines lines = trace.lines();
  const std::vector<std::size_t> events = trace.events_of_lines();
  const auto rest_of = [at](const Lines& all) {
    return std::span(all).subspan(std::min(at, all.size()));
  };
  const auto is_report = [&](std::size_t line) {
    return trace.works[trace.events[events[line]].work].source == Source::Rejection;
  };

  const bool is_lost = at < lines.size() && std::ranges::count(rest_of(log), lines[at]) == 0;
  if (is_lost && is_report(at)) return rule_for_fifo(Source::Rejection, profile);
  if (at == log.size()) return Rule::ExactlyOnce;
  if (const auto found = std::ranges::find(rest_of(lines), log[at]);
      found != rest_of(lines).end() && found != rest_of(lines).begin()) {
    if (is_lost) return Rule::ExactlyOnce;
    return blame_log_order(trace, events[at],
                           events[at + static_cast<std::size_t>(found - rest_of(lines).begin())],
                           profile, entry);
  }
  // The line is one that this order does not have at all.
  if (is_lost) return trace.works[trace.events[events[at]].work].rule;
  if (const auto clear =
          rule_of_last_clear(trace, at < events.size() ? events[at] : trace.events.size(), profile))
    return *clear;
  if (std::ranges::any_of(trace.citations,
                          [](const Citation& citation) { return citation.rule == Rule::Unref; }))
    return Rule::Unref;
  return Rule::ExactlyOnce;
}

Judgement search_for(const Executable& executable, Profile profile, const Lines& log,
                     const SearchOptions& options) {
  Explorer explorer(executable, profile, options);
  Judgement judgement{.verdict = Verdict::Fail};
  std::optional<Explorer::Path> nearest;
  std::size_t matched = 0;
  std::optional<std::string> other_line;
  const auto follow_log = [&](const std::string& text) {
    for (std::string& line : split_lines(text + '\n')) {
      if (matched == log.size() || log[matched] != line) {
        other_line = std::move(line);
        return false;
      }
      ++matched;
    }
    return true;
  };

  bool is_exact = true;
  for (; const std::optional<Run> run = explorer.next({.on_log = follow_log});
       matched = 0, other_line.reset()) {
    if (run->ran_to_its_end() && matched == log.size())
      return {.nearest = options.detailed ? explorer.replay(explorer.path()) : *run,
              .runs = explorer.runs()};
    is_exact &= !run->differs_from_real_output;
    if ((!other_line && !run->ran_to_its_end()) || matched < judgement.at) continue;
    if (matched > judgement.at || !nearest) {
      judgement = {.verdict = Verdict::Fail, .at = matched};
      nearest = explorer.path();
    }
    judgement.could_end |= !other_line;
    if (other_line && std::ranges::count(judgement.could_be, *other_line) == 0)
      judgement.could_be.push_back(*other_line);
  }

  judgement.runs = explorer.runs();
  if (!is_exact)
    judgement.why_inconclusive =
        "the program logs an error or takes a frame's time, which real engines show differently";
  if (explorer.depends_on_the_clock()) judgement.why_inconclusive = kReadsClock;
  if (!explorer.is_complete()) judgement.why_inconclusive = kBudgetSpent;
  if (!judgement.why_inconclusive.empty()) judgement.verdict = Verdict::Inconclusive;
  judgement.nearest = explorer.replay(nearest.value_or(Explorer::Path()));
  return judgement;
}

}  // namespace

Orders list_orders(const Executable& executable, Profile profile, const SearchOptions& options) {
  Orders result;
  result.orders.push_back({run_program(executable, profile, reference::make_pinned_scheduler,
                                       {.limits = options.limits})
                               .trace.lines(),
                           {}});
  std::set<Lines> seen{result.orders[0].lines};
  Explorer explorer(executable, profile, options);
  while (const std::optional<Run> run = explorer.next()) {
    if (!run->ran_to_its_end() || !seen.insert(run->trace.lines()).second) continue;
    if (result.orders.size() == kMostOrders) break;
    std::set<Rule> choices;
    for (const Explorer::Decision& decision : explorer.path()) {
      if (decision.taken != 0) choices.insert(decision.rule);
    }
    // With no turn taken, it differs from the pinned order only by when I/O and messages came.
    if (choices.empty())
      choices.insert(profile == Profile::Node ? Rule::IoCompletion : Rule::SourceChoice);
    result.orders.push_back({run->trace.lines(), {choices.begin(), choices.end()}});
  }
  if (explorer.depends_on_the_clock()) result.why_incomplete = kReadsClock;
  if (!explorer.is_complete()) result.why_incomplete = kBudgetSpent;
  return result;
}

Judgement judge(const Executable& executable, Profile profile, const Lines& log,
                const SearchOptions& options) {
  Judgement judgement = search_for(executable, profile, log, options);
  if (judgement.verdict != Verdict::Fail) return judgement;
  judgement.rule =
      blame_line(judgement.nearest.trace, log, judgement.at, profile, executable.entry);
  if (judgement.rule == Rule::TimerPass) judgement.rule = Rule::NodeTimerOrder;
  // If relaxing one more rule explains the line, that is the rule that was broken.
  for (const RuleInfo& info : rule_catalogue()) {
    const std::size_t index = index_of(info.rule);
    if (!info.profiles.has(profile) || !reference::relaxable_rules()[index] ||
        options.relaxed[index])
      continue;
    SearchOptions lenient = options;
    lenient.relaxed.set(index);
    const Judgement relaxed = search_for(executable, profile, log, lenient);
    if (relaxed.verdict == Verdict::Pass || relaxed.at > judgement.at) {
      judgement.rule = info.rule;
      break;
    }
  }
  return judgement;
}

std::string describe_departure(const Judgement& judgement, const Lines& log) {
  constexpr std::size_t kMostShown = 8;
  std::string text =
      judgement.at < log.size()
          ? "line " + std::to_string(judgement.at + 1) + " is `" + log[judgement.at] + "`"
          : "the output ends after " + std::to_string(log.size()) + " lines";
  Lines options;
  for (const std::string& line : judgement.could_be)
    options.push_back(options.size() < kMostShown ? "`" + line + "`" : "others");
  options.resize(std::min(options.size(), kMostShown + 1));
  if (judgement.could_end) options.emplace_back("the end of the output");
  for (const std::string& option : options)
    text += (&option == options.data() ? ", but what could come there is " : " or ") + option;
  return text;
}

std::vector<std::optional<Rule>> free_steps(const Executable& executable, Profile profile,
                                            std::span<const Event> events,
                                            const SearchOptions& options) {
  std::vector<std::optional<Rule>> freedoms(events.size());
  Explorer explorer(executable, profile, options);
  std::size_t at = 0;
  const auto follow_events = [&](WorkId work) {
    while (at < events.size() && events[at].kind != EventKind::Begin) ++at;
    if (at == events.size()) return false;
    if (events[at].work == work) return ++at > 0;
    if (!freedoms[at]) freedoms[at] = last_departure(explorer.path()).value_or(Rule::IoCompletion);
    return false;
  };
  while (explorer.next({.on_begin = follow_events})) at = 0;
  return freedoms;
}

}  // namespace loopcheck
