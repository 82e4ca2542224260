// The commands that ask which outputs the rules permit.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "cli/report.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/oracles/permitted.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {
namespace {

/// If it does not end, no search would, and this says why.
Run run_pinned(const LoadedProgram& loaded, const Limits& limits) {
  Run pinned = run_program(loaded.executable, loaded.profile, reference::make_pinned_scheduler,
                           {.limits = limits});
  loaded.require_supported(pinned);
  if (!pinned.ran_to_its_end()) loaded.explain_ending(pinned);
  return pinned;
}

/// A list that is not complete is only a sample, and a long one would bury the news that it is.
void keep_a_sample(Orders& result) {
  constexpr std::size_t kMostLines = 2000;
  std::size_t lines = 0;
  const auto end = std::ranges::find_if(result.orders, [&](const Order& order) {
    return std::exchange(lines, lines + order.lines.size() + 1) > kMostLines;
  });
  if (end == result.orders.end()) return;
  result.why_incomplete +=
      fmt::format(". These are the first of {} that were found", grouped(result.orders.size()));
  result.orders.erase(end, result.orders.end());
}

std::vector<std::string_view> names_of(const auto& rules) {
  std::vector<std::string_view> names(rules.size());
  std::ranges::transform(rules, names.begin(), [](Rule rule) { return name_of(rule); });
  return names;
}

void print_orders(const Orders& result, const std::set<Rule>& choices) {
  for (std::size_t number = 1; const Order& order : result.orders) {
    std::string label = number == 1 ? "pinned" : "";
    for (const Rule rule : order.choices)
      label.append(label.empty() ? "by " : ", ").append(name_of(rule));
    fmt::print("Order {} ({})\n", number++, label);
    for (const std::string& line : order.lines) fmt::print("  {}\n", printable(line));
  }
  if (!choices.empty()) fmt::print("\nFree choices\n");
  for (const Rule rule : choices) {
    const RuleInfo& info = info_of(rule);
    if (!info.waiver.empty()) {
      fmt::print("  {} (waived unless --strict): {}\n", info.id, info.waiver);
    } else {
      fmt::print("  {}{}: {}\n", info.id, is_habit(rule) ? " (binding only with --strict)" : "",
                 info.summary);
    }
  }
  fmt::print(
      "\n{} permitted order{}{}\n", grouped(result.orders.size()),
      result.orders.size() == 1 ? "" : "s",
      result.why_incomplete.empty() ? "" : ", and there may be more: " + result.why_incomplete);
}

}  // namespace

int orders(const ProgramOptions& options, const Leniency& leniency, bool json) {
  const LoadedProgram loaded(options);
  Orders result =
      run_pinned(loaded, options.limits).ran_to_its_end()
          ? list_orders(loaded.executable, loaded.profile, search_options(options, leniency))
          : Orders{{}, "the program does not end within its budget"};
  if (!result.why_incomplete.empty()) keep_a_sample(result);
  std::set<Rule> choices;
  Json outputs = Json::array();
  for (const Order& order : result.orders) {
    if (json) outputs.push_back(order.lines);
    choices.insert(order.choices.begin(), order.choices.end());
  }
  if (json) {
    print_json({{"profile", name_of(loaded.profile)},
                {"complete", result.why_incomplete.empty()},
                {"pinned", 0},
                {"choices", names_of(choices)},
                {"orders", outputs}});
  } else {
    print_orders(result, choices);
  }
  return result.why_incomplete.empty() ? kPass : kInconclusive;
}

int check(const ProgramOptions& options, const std::string& log_file, const Leniency& leniency) {
  if (options.file == "-" && log_file == "-")
    throw UsageError("loopcheck: only one of FILE and LOG can be standard input");
  const LoadedProgram loaded(options);
  loaded.require_known_profile();
  const Run pinned = run_pinned(loaded, options.limits);
  const EngineLog log = read_log(log_file, loaded, pinned);
  if (!pinned.ran_to_its_end()) return kInconclusive;

  const Judgement judgement =
      judge(loaded.executable, loaded.profile, log, search_options(options, leniency));
  if (judgement.verdict == Verdict::Pass) {
    fmt::print("PASS: the log is a permitted order in the {} profile\n", name_of(loaded.profile));
    if (judgement.difference && leniency.waivers.has(*judgement.difference)) {
      fmt::print("It was followed only up to where it breaks {}, which is waived\n",
                 name_of(*judgement.difference));
    } else if (judgement.difference)
      fmt::print("Differs from Node in a way that nothing promises, which --strict shows: {}\n",
                 name_of(*judgement.difference));
    return kPass;
  }
  loaded.require_supported(judgement.nearest);
  fmt::print("{} {}:{}: {}\n", label_of(judgement.verdict), log_file, judgement.at + 1,
             printable(describe_departure(judgement, log.lines)));
  if (judgement.verdict == Verdict::Fail) {
    fmt::print("Rule: {}", describe_rule(judgement.rule));
  } else {
    fmt::print("That proves nothing, since {}.\n", judgement.why_inconclusive);
  }
  return exit_code_of(judgement.verdict);
}

}  // namespace loopcheck::cli
