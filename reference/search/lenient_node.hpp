#pragma once

#include "reference/pair_rule.hpp"
#include "reference/search/strict_node.hpp"

namespace loopcheck::reference {

/// Every order that a runtime with Node's APIs may take without breaking a promise. It is only
/// ever searched, and keeps to the rules of the standard and documented levels alone.
///
/// Since a timer may always be late, it needs no clock, and phases in which nothing runs leave no
/// mark. So it is not a loop of phases: at each step it lists the callbacks that may go next.
class LenientNodeScheduler : public StrictNodeScheduler {
 public:
  using StrictNodeScheduler::StrictNodeScheduler;

  void run(WorkId script, Entry entry) override;
  void after_callback(std::optional<WorkId> error_report) override;
  Dispatch way_to_dispatch() override {
    return static_cast<Dispatch>(environment_->choose_once(Rule::NodeListenerList, 3));
  }
  void set_timer(WorkId work, double delay, bool repeats) override;
  void refresh(WorkId work) override;
  void post_to_port(PortId port, WorkId message) override;
  void close_port(PortId port) override;

 protected:
  // A waiver may open these.
  virtual bool puts_off_the_drain() { return false; }
  virtual bool takes_a_microtask(bool by_the_rule) { return by_the_rule; }
  virtual bool may_be_of_a_later_turn(WorkId /*immediate*/) const { return false; }

 private:
  /// The likeliest come first.
  enum class Kind : std::uint8_t { DueTimer, Io, Message, Immediate, Close, Timer, Exit };
  struct Step {
    Kind kind;
    Millis deadline;
    std::uint32_t subject;

    auto operator<=>(const Step&) const = default;
  };
  enum class Phase : std::uint8_t { Start, Poll, Check, Timers };

  /// An unhandled rejection, or a late handler, that has not been reported although it could be.
  struct DueReport {
    PromiseId promise;
    std::uint64_t turn;
  };

  // lenient_node.cpp
  bool is_alive() const override;
  bool may_be_alive() const;
  bool goes_on_after_before_exit();
  std::vector<Step> permitted_steps() const;
  void add_port_steps(std::vector<Step>& steps) const;
  bool owes_a_timer() const;
  Rule freedom_among(const std::vector<Step>& steps) const;
  std::size_t choose(Rule rule, std::size_t count);
  void take(Step step);
  void enter(Phase phase);
  void start(WorkId work, std::uint64_t first_start);
  void fire(WorkId work);
  void stop(WorkId work, bool list_lingers);
  void clear_timer(WorkId work) override;
  void mark_closed(PortId port);
  void emit_close(PortId port);

  // lenient_node_drain.cpp
  /// With `is_final`, nothing may be put off.
  void drain_in_any_way(bool in_round, bool is_final = false);
  bool has_jobs() const { return !ticks_.empty() || !jobs_.empty(); }
  bool has_reports() const { return !due_unhandled_.empty() || !due_handled_.empty(); }
  void run_oldest_tick();
  std::optional<WorkId> report_an_error();
  void collect_reports();
  void collect_late_handlers();
  /// Returns false if it puts them all off.
  bool report_one(bool unhandled_too, bool may_put_off);

  PairRule& order_of(WorkId timer);
  bool has_timers() const { return !due_times_.empty(); }

  std::map<std::pair<std::uint32_t, Millis>, PairRule> timer_orders_;
  /// For each waiting timer, the least time that will have passed when it is due.
  std::map<WorkId, Millis> surely_due_at_;
  std::set<std::pair<Millis, WorkId>> due_times_;
  /// The least time that had passed when a timer last started or ran, or a callback threw.
  Millis last_disturbed_ = 0;

  Phase phase_ = Phase::Start;
  std::uint64_t turn_ = 0;
  /// Immediates with lower numbers were waiting after an I/O callback, and so precede all timers.
  std::uint64_t owed_immediates_end_ = 0;
  // What unref'd work may still run in the last turn of a loop that nothing keeps alive.
  bool check_phase_is_ahead_ = false;
  bool throw_added_a_turn_ = false;
  std::uint64_t last_start_in_reach_ = 0;

  /// Open ports whose peer has closed.
  std::set<PortId> stranded_ports_;
  std::uint64_t closed_ports_digest_ = 0;

  std::deque<WorkId> error_reports_;
  std::deque<DueReport> due_unhandled_;
  std::deque<DueReport> due_handled_;
};

}  // namespace loopcheck::reference
