#pragma once

#include "reference/constraints.hpp"
#include "reference/environment.hpp"
#include "reference/explorer.hpp"

namespace loopcheck::reference {

/// One run of a search. It takes its choices from the explorer's path and adds new ones to it.
///
/// Node's timer clock is symbolic: each reading is a variable, no less than the one before, and
/// nothing but a measurement bounds it from above. "Due", "not yet due" and "this list first" are
/// then difference constraints, and each is an option only if it is possible.
class SearchEnvironment final : public Environment {
 public:
  explicit SearchEnvironment(Explorer& explorer);
  SearchEnvironment(const SearchEnvironment&) = delete;
  SearchEnvironment& operator=(const SearchEnvironment&) = delete;
  ~SearchEnvironment() override;

  void program_read_clock(ClockRead read) override;
  bool leaves_open(Rule rule) const override;
  std::size_t choose(Rule rule, std::size_t count) override;
  std::size_t choose_once(Rule rule, std::size_t count) override;
  bool loop_is_warm() const override { return explorer_.options_.warm_loop; }
  void use_fine_clock() override { tick_ = 1; }
  Instant read_timer_clock(bool starts_timer) override;
  std::optional<std::size_t> first_due(std::span<const Instant> deadlines, Instant time,
                                       bool waited) override;
  void reached_state(std::uint64_t state, std::span<const Instant> instants) override;

 private:
  using Variable = Constraints::Variable;

  /// Reads of the clock in a row by one place in the program. A busy wait is a single read and
  /// then, in the same callback, several.
  struct Reads {
    ClockRead read;
    Micros first_time;
    Variable first_reading;
    std::size_t count = 1;
  };

  /// `list_options` is called only the first time that the search gets here.
  template <class ListOptions>
  std::size_t decide(Rule rule, ListOptions list_options);
  Variable new_reading();
  bool require_at_least(Instant later, Instant earlier, Micros gap = 0);
  /// An index past the deadlines says that none is due.
  bool require_first_due(std::span<const Instant> deadlines, std::size_t index, Instant time);
  void spend_effort(std::uint64_t effort);

  Explorer& explorer_;
  std::size_t decisions_made_ = 0;
  std::map<Rule, std::size_t> traits_;

  /// In microseconds. While every bound is a whole number of milliseconds, so is some solution.
  Constraints constraints_;
  /// The least by which one instant can follow another.
  Micros tick_ = kMicrosPerMilli;
  std::uint64_t effort_counted_ = 0;
  /// Where the measuring clock has its zero.
  Variable origin_;
  Variable latest_;
  std::size_t timers_started_ = 0;

  std::optional<Reads> wait_start_;
  std::optional<Reads> reads_;
  /// What a busy wait implies for the next reading.
  std::optional<Instant> earliest_next_;
};

}  // namespace loopcheck::reference
