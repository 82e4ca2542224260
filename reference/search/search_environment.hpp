#pragma once

#include "reference/environment.hpp"
#include "reference/search/constraints.hpp"
#include "reference/search/explorer.hpp"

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
  const Waivers& waivers() const override { return explorer_.options_.waivers; }
  std::size_t choose(Rule rule, std::size_t count) override;
  std::size_t choose_once(Rule rule, std::size_t count) override;
  bool loop_is_warm() const override { return explorer_.options_.warm_loop; }
  bool loop_is_shared() const override { return explorer_.options_.shared_loop; }
  Millis least_elapsed() const override { return elapsed_before_wait_ + elapsed_in_wait_; }
  Instant read_timer_clock(bool starts_timer) override;
  std::optional<std::size_t> first_due(std::span<const Instant> deadlines, Instant time,
                                       bool waited) override;
  void reached_state(std::uint64_t state, std::span<const Instant> instants) override;
  void reached_choice(std::uint64_t state) override;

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

  /// `describe` makes the decision, and is called only the first time that the search gets here.
  template <class Describe>
  std::size_t decide(Describe describe);
  /// Whether the run has left the path of the one before.
  bool is_on_new_ground() const;
  std::uint64_t with_traits(std::uint64_t state) const;
  Variable new_reading();
  bool require_at_least(Instant later, Instant earlier, Millis gap = 0);
  /// An index past the deadlines says that none is due.
  bool require_first_due(std::span<const Instant> deadlines, std::size_t index, Instant time);
  void spend_effort(std::uint64_t effort);

  Explorer& explorer_;
  std::size_t decisions_made_ = 0;
  std::map<Rule, std::size_t> traits_;

  Constraints constraints_;
  std::uint64_t effort_counted_ = 0;
  /// Where the measuring clock has its zero.
  Variable origin_;
  Variable latest_;
  std::size_t timers_started_ = 0;

  std::optional<Reads> wait_start_;
  std::optional<Reads> reads_;
  /// What a busy wait implies for the next reading.
  std::optional<Instant> earliest_next_;
  Millis elapsed_before_wait_ = 0;
  Millis elapsed_in_wait_ = 0;
};

}  // namespace loopcheck::reference
