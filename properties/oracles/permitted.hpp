#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "properties/oracles/log_blame.hpp"
#include "reference/search/explorer.hpp"

// Questions about the orders that the rules permit, answered by searching the reference's choices.
namespace loopcheck {

using reference::SearchOptions;

struct Order {
  Lines lines;
  /// The rules whose freedom sets it apart from the pinned order.
  std::vector<Rule> choices;
};

struct Orders {
  /// The pinned order is the first.
  std::vector<Order> orders;
  /// Why there may be more; empty if the list is complete.
  std::string why_incomplete;
};

/// The longest that the commands search for one answer, unless they are told otherwise.
inline constexpr std::chrono::seconds kSearchTime(10);
inline constexpr std::size_t kMostOrders = 10'000;
inline constexpr std::size_t kMostBytesOfOrders = std::size_t{16} << 20;
inline constexpr std::size_t kMostLinesShown = 8;

/// Requires a program whose pinned run ends.
Orders list_orders(const Executable& executable, Profile profile, const SearchOptions& options);

struct Judgement {
  Verdict verdict = Verdict::Pass;
  /// Unless it passed: the index of the first line that no permitted order explains, which is the
  /// number of lines if the log ends too soon.
  std::size_t at = 0;
  /// How many lines of the nearest run stand for those before `at`.
  std::size_t followed = 0;
  /// The lines that could have come there, and whether the output could have ended there.
  Lines could_be = {};
  bool could_end = false;
  /// A permitted run that agrees with the log as far as any does.
  Run nearest = {};
  /// For a failure. The rule is never a free one.
  Departure departure = {};
  Rule rule = Rule::ExactlyOnce;
  /// For a pass: a habit of Node's that the log does not keep to, or a waived rule that it
  /// breaks, past which it was not followed.
  std::optional<Rule> difference = {};
  std::string why_inconclusive = {};
  std::uint64_t runs = 0;
};

Judgement judge(const Executable& executable, Profile profile, const EngineLog& log,
                const SearchOptions& options);

/// Says what the log has at the line that was not explained, and what could have come there.
std::string describe_departure(const Judgement& judgement, const Lines& log);

struct Freedom {
  /// It lets an engine run something else.
  Rule rule;
  /// What that may be.
  std::vector<std::string> others = {};
};

/// By the index of each event of a run at which an engine may choose.
/// The search is cut off at its budget, so on a large program some may be missing.
std::map<std::size_t, Freedom> free_steps(const Executable& executable, Profile profile,
                                          std::span<const Event> events,
                                          const SearchOptions& options);

}  // namespace loopcheck
