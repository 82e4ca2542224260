#include "properties/oracles/permitted.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "properties/oracles/blame.hpp"
#include "reference/reference.hpp"
#include "reference/search/waived_jobs.hpp"

namespace loopcheck {
namespace {

using reference::Explorer;

constexpr const char* kBudgetSpent = "the search ran out of its budget";
constexpr const char* kReadsClock =
    "the program reads the clock outside a busy wait, so its output may depend on the engine's "
    "speed";

SearchOptions with_strictness(SearchOptions options, bool strict) {
  options.strict = strict;
  return options;
}

/// The rule of the last decision that did not take the likeliest option.
std::optional<Rule> last_departure(const Explorer::Path& path) {
  const auto found = std::find_if(path.rbegin(), path.rend(),
                                  [](const auto& decision) { return decision.taken != 0; });
  return found == path.rend() ? std::nullopt : std::optional(found->rule);
}

struct Search {
  Judgement judgement;
  /// Of the nearest run.
  Explorer::Path path;
  /// The run met no choice, so a stricter search would find the same.
  bool was_forced = false;
};

Search follow_log(const Executable& executable, Profile profile, const EngineLog& log,
                  const SearchOptions& options, bool guesses) {
  Explorer explorer(executable, profile, options);
  Search search{{.verdict = Verdict::Fail}, {}};
  Judgement& judgement = search.judgement;
  std::string_view why_inexact;
  for (bool has_nearest = false;;) {
    LogMatcher matcher(log, guesses);
    std::optional<Run> run =
        explorer.next({.on_log = [&](const Logged& logged) { return matcher.follow(logged); }});
    if (!run) break;
    if (run->ran_to_its_end() && matcher.is_at_end()) {
      return {{.nearest = options.detailed ? explorer.replay(explorer.path()) : std::move(*run),
               .runs = explorer.runs()},
              explorer.path(),
              explorer.path().empty()};
    }
    if (!run->why_inexact.empty()) why_inexact = run->why_inexact;
    if ((!matcher.unmatched() && !run->ran_to_its_end()) || matcher.place() < judgement.at)
      continue;
    if (matcher.place() > judgement.at || !has_nearest) {
      judgement = {
          .verdict = Verdict::Fail, .at = matcher.place(), .followed = matcher.lines_followed()};
      search.path = explorer.path();
      has_nearest = true;
    }
    judgement.could_end |= !matcher.unmatched();
    if (matcher.unmatched() && judgement.could_be.size() <= kMostLinesShown &&
        std::ranges::count(judgement.could_be, *matcher.unmatched()) == 0)
      judgement.could_be.push_back(*matcher.unmatched());
  }

  judgement.runs = explorer.runs();
  judgement.why_inconclusive = why_inexact;
  if (explorer.depends_on_the_clock()) judgement.why_inconclusive = kReadsClock;
  if (!explorer.is_complete()) judgement.why_inconclusive = kBudgetSpent;
  if (!judgement.why_inconclusive.empty()) judgement.verdict = Verdict::Inconclusive;
  judgement.nearest = explorer.replay(search.path);
  search.was_forced = explorer.is_complete() && explorer.runs() == 1;
  return search;
}

Search search_for(const Executable& executable, Profile profile, const EngineLog& log,
                  const SearchOptions& options) {
  Search exact = follow_log(executable, profile, log, options, false);
  Judgement& judgement = exact.judgement;
  if (judgement.verdict != Verdict::Fail ||
      (!judgement.nearest.logs_an_object &&
       std::ranges::count(log.origins, EngineLog::Origin::Foreign) == 0))
    return exact;
  Search guessed = follow_log(executable, profile, log, options, true);
  if (guessed.judgement.verdict != Verdict::Pass) return guessed;
  judgement.verdict = Verdict::Inconclusive;
  judgement.why_inconclusive =
      "the rest is in a permitted order, and this may be the engine's own output or its way to "
      "print an object";
  return exact;
}

void note_departure(Judgement& judgement, const EngineLog& log) {
  Lines rest;
  for (std::size_t at = judgement.at; at < log.lines.size(); ++at) {
    if (log.origins[at] != EngineLog::Origin::Noise) rest.push_back(log.lines[at]);
  }
  judgement.departure = find_departure(judgement.nearest.trace, judgement.followed, rest);
}

/// What a strict search holds against a log that a lenient one permits.
Rule stricter_rule(const Executable& executable, Profile profile, const EngineLog& log,
                   const SearchOptions& options, const Judgement& strict, const Search& lenient) {
  if (profile == Profile::Node) {
    if (std::ranges::any_of(lenient.path, [](const Explorer::Decision& decision) {
          return decision.rule == Rule::NodeListenerList && decision.taken != 0;
        }))
      return Rule::NodeListenerList;
    return broken_habit(strict.nearest.trace, lenient.judgement.nearest.trace, strict.followed);
  }
  // If one waiver explains the line, its rule is the one that was broken.
  for (const RuleInfo& info : rule_catalogue()) {
    if (!info.profiles.has(profile) || info.waiver.empty()) continue;
    SearchOptions looser = options;
    looser.waivers.rules.set(index_of(info.rule));
    const Judgement waived = search_for(executable, profile, log, looser).judgement;
    if (waived.verdict == Verdict::Pass || waived.at > strict.at) return promise_behind(info.rule);
  }
  return broken_promise(strict.nearest.trace, strict.departure, profile, executable.entry);
}

/// Adds the orders that are new, up to the limits. Returns why there may be more.
std::string_view collect_orders(Explorer& explorer, Profile profile, Orders& result) {
  std::set<Lines> seen;
  std::size_t bytes = 0;
  for (const Order& order : result.orders) seen.insert(order.lines);
  while (const std::optional<Run> run = explorer.next()) {
    if (!run->ran_to_its_end() || !seen.insert(run->trace.lines()).second) continue;
    for (const std::string& log : run->trace.logs) bytes += sizeof(std::string) + log.size();
    if (result.orders.size() == kMostOrders || bytes > kMostBytesOfOrders)
      return "there are too many to list";
    std::set<Rule> choices;
    for (const Explorer::Decision& decision : explorer.path()) {
      if (decision.taken != 0) choices.insert(decision.rule);
    }
    // With no turn taken, it differs from the pinned order only by when I/O and messages came.
    if (choices.empty())
      choices.insert(profile == Profile::Node ? Rule::IoCompletion : Rule::SourceChoice);
    result.orders.push_back({run->trace.lines(), {choices.begin(), choices.end()}});
  }
  if (!explorer.is_complete()) return kBudgetSpent;
  return explorer.depends_on_the_clock() ? kReadsClock : "";
}

/// The searches that together cover the options. Node's own ways come first, so that an order is
/// put down to a free choice if one leads to it. That search is the costly one, and is left out
/// for a program that meets no choice at all.
std::vector<SearchOptions> searches_for(const Executable& executable, Profile profile,
                                        const SearchOptions& options) {
  if (profile != Profile::Node || options.waivers.any()) return {options};
  Explorer lenient(executable, profile, with_strictness(options, false));
  lenient.next();
  if (lenient.path().empty()) return {with_strictness(options, false)};
  if (options.strict) return {options};
  return {with_strictness(options, true), options};
}

Judgement judge_as_it_is(const Executable& executable, Profile profile, const EngineLog& log,
                         const SearchOptions& options) {
  // Most logs are as Node would print them, and then a short search settles it.
  SearchOptions stricter = with_strictness(options, true);
  stricter.budget /= 20;
  Judgement strict{.verdict = Verdict::Inconclusive};
  const bool compares_with_node =
      profile == Profile::Node && !options.shared_loop && !options.waivers.any();
  if (compares_with_node) strict = search_for(executable, profile, log, stricter).judgement;
  if (strict.verdict == Verdict::Pass) return strict;

  Search lenient = search_for(executable, profile, log, with_strictness(options, false));
  Judgement& judgement = lenient.judgement;
  if (judgement.verdict == Verdict::Fail) {
    note_departure(judgement, log);
    judgement.rule =
        broken_promise(judgement.nearest.trace, judgement.departure, profile, executable.entry);
  }
  if (lenient.was_forced || (!options.strict && !compares_with_node)) return std::move(judgement);

  // A difference that would only be counted is not worth a long search.
  stricter.budget = options.budget;
  if (strict.verdict == Verdict::Inconclusive &&
      (options.strict || judgement.verdict != Verdict::Pass))
    strict = search_for(executable, profile, log, stricter).judgement;
  strict.runs = judgement.runs += strict.runs;
  if (strict.verdict == Verdict::Pass) return strict;
  if (strict.verdict == Verdict::Fail && judgement.verdict != Verdict::Fail) {
    note_departure(strict, log);
    strict.rule = stricter_rule(executable, profile, log, stricter, strict, lenient);
    if (judgement.verdict == Verdict::Pass) judgement.difference = strict.rule;
  }
  return options.strict && judgement.verdict != Verdict::Fail ? std::move(strict)
                                                              : std::move(judgement);
}

/// Where the search has offered all that a waiver permits, its rule cannot be the broken one.
Rule rule_still_in_force(Rule blamed, Slip slip, const Waivers& waivers) {
  if (slip == Slip::Swapped && is_about_jobs(blamed) && waivers.has(Rule::JobFifo)) {
    blamed = Rule::ReactionOrder;
  } else if (slip == Slip::Swapped && is_about_jobs(blamed) && waivers.has(blamed)) {
    blamed = Rule::JobFifo;
  }
  return waivers.has(blamed) ? Rule::ExactlyOnce : blamed;
}

}  // namespace

Judgement judge(const Executable& executable, Profile profile, const EngineLog& log,
                const SearchOptions& options) {
  const Waivers& waivers = options.waivers;
  if (reference::loosens_jobs(waivers) && options.first_tries_without_waivers) {
    SearchOptions plain = options;
    plain.waivers = {};
    plain.budget /= 20;
    Judgement judgement = search_for(executable, profile, log, plain).judgement;
    if (judgement.verdict == Verdict::Pass) return judgement;
  }
  Judgement judgement = judge_as_it_is(executable, profile, log, options);
  if (judgement.verdict != Verdict::Fail) return judgement;
  const Rule rule = judgement.rule;
  if (reference::is_opened_by_its_waiver(rule)) {
    judgement.rule = rule_still_in_force(rule, judgement.departure.slip, waivers);
  } else if (waivers.has(rule)) {
    judgement.verdict = Verdict::Pass;
    judgement.difference = rule;
  }
  return judgement;
}

Orders list_orders(const Executable& executable, Profile profile, const SearchOptions& options) {
  Orders result;
  result.orders.push_back({run_program(executable, profile, reference::make_pinned_scheduler,
                                       {.limits = options.limits})
                               .trace.lines(),
                           {}});
  // The last search covers the others, so it alone decides whether the list is complete.
  for (const SearchOptions& search : searches_for(executable, profile, options)) {
    Explorer explorer(executable, profile, search);
    result.why_incomplete = collect_orders(explorer, profile, result);
  }
  return result;
}

std::string describe_departure(const Judgement& judgement, const Lines& log) {
  std::string text =
      judgement.at < log.size()
          ? "line " + std::to_string(judgement.at + 1) + " is `" + log[judgement.at] + "`"
          : "the output ends after " + std::to_string(log.size()) + " lines";
  Lines options;
  for (const std::string& line : judgement.could_be)
    options.push_back(options.size() < kMostLinesShown ? "`" + line + "`" : "others");
  if (judgement.could_end) options.emplace_back("the end of the output");
  for (const std::string& option : options)
    text += (&option == options.data() ? ", but what could come there is " : " or ") + option;
  return text;
}

std::map<std::size_t, Freedom> free_steps(const Executable& executable, Profile profile,
                                          std::span<const Event> events,
                                          const SearchOptions& options) {
  std::map<std::size_t, Freedom> freedoms;
  for (const SearchOptions& search : searches_for(executable, profile, options)) {
    Explorer explorer(executable, profile, search);
    std::size_t at = 0;
    WorkId other = kNoWork;
    const auto follow_events = [&](WorkId work) {
      while (at < events.size() && events[at].kind != EventKind::Begin) ++at;
      if (at == events.size()) return false;
      if (events[at].work == work) return ++at > 0;
      other = work;
      return false;
    };
    for (; const std::optional<Run> run = explorer.next({.on_begin = follow_events}); at = 0) {
      if (other == kNoWork) continue;
      const Explorer::Path& path = explorer.path();
      const Rule rule =
          last_departure(path).value_or(path.empty() ? Rule::IoCompletion : path.back().rule);
      std::vector<std::string>& others =
          freedoms.try_emplace(at, Freedom{rule}).first->second.others;
      std::string name = run->trace.describe(std::exchange(other, kNoWork));
      if (others.size() < kMostLinesShown && std::ranges::count(others, name) == 0)
        others.push_back(std::move(name));
    }
  }
  return freedoms;
}

}  // namespace loopcheck
