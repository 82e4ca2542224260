// The commands that ask which outputs the rules permit.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/files.hpp"
#include "cli/report.hpp"
#include "properties/permitted.hpp"
#include "reference/reference.hpp"

namespace loopcheck::cli {
namespace {

SearchOptions search_options(const ProgramOptions& options, bool strict) {
  return {.relaxed = strict ? RuleSet() : reference::relaxable_rules(), .limits = options.limits};
}

/// Says why if the pinned run does not end, in which case no search would.
bool pinned_run_ends(const LoadedProgram& loaded, const Limits& limits) {
  const Run pinned = run_program(loaded.executable, loaded.profile,
                                 reference::make_pinned_scheduler, {.limits = limits});
  loaded.require_supported(pinned);
  if (!pinned.ran_to_its_end()) loaded.explain_ending(pinned);
  return pinned.ran_to_its_end();
}

Lines without_trailing_space(Lines lines) {
  for (std::string& line : lines) line.erase(line.find_last_not_of(" \t") + 1);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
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
      fmt::print("  {}{}: {}\n", info.id,
                 info.level == Level::Observed ? " (binding only with --strict)" : "",
                 info.summary);
    }
  }
  fmt::print(
      "\n{} permitted order{}{}\n", grouped(result.orders.size()),
      result.orders.size() == 1 ? "" : "s",
      result.why_incomplete.empty() ? "" : ", and there may be more: " + result.why_incomplete);
}

}  // namespace

int orders(const ProgramOptions& options, bool strict, bool json) {
  const LoadedProgram loaded(options);
  const Orders result =
      pinned_run_ends(loaded, options.limits)
          ? list_orders(loaded.executable, loaded.profile, search_options(options, strict))
          : Orders{{}, "the program does not end within its budget"};
  std::set<Rule> choices;
  Json outputs = Json::array();
  for (const Order& order : result.orders) {
    outputs.push_back(order.lines);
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

int check(const ProgramOptions& options, const std::string& log_file, bool strict) {
  if (options.file == "-" && log_file == "-")
    throw UsageError("loopcheck: only one of FILE and LOG can be standard input");
  const LoadedProgram loaded(options);
  loaded.require_known_profile();
  Lines lines = read_log(log_file);
  if (!pinned_run_ends(loaded, options.limits)) return kInconclusive;

  const SearchOptions search = search_options(options, strict);
  Judgement judgement = judge(loaded.executable, loaded.profile, lines, search);
  // Copying from a terminal adds space at the ends. It counts only if the program prints some.
  if (Lines tidied = without_trailing_space(lines);
      judgement.verdict != Verdict::Pass && tidied != lines) {
    const Lines printed = judgement.nearest.trace.lines();
    if (without_trailing_space(printed) == printed) {
      lines = std::move(tidied);
      judgement = judge(loaded.executable, loaded.profile, lines, search);
    }
  }
  if (judgement.verdict == Verdict::Pass) {
    fmt::print("PASS: the log is a permitted order in the {} profile\n", name_of(loaded.profile));
    return kPass;
  }
  loaded.require_supported(judgement.nearest);
  fmt::print("{} {}:{}: {}\n", label_of(judgement.verdict), log_file, judgement.at + 1,
             printable(describe_departure(judgement, lines)));
  if (judgement.verdict == Verdict::Fail) {
    fmt::print("Rule: {}", describe_rule(judgement.rule));
  } else {
    fmt::print("That proves nothing, since {}.\n", judgement.why_inconclusive);
  }
  return exit_code_of(judgement.verdict);
}

}  // namespace loopcheck::cli
