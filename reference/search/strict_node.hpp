#pragma once

#include "reference/node.hpp"

namespace loopcheck::reference {

/// Node's own steps, with every order that its clock and its I/O permit. It also tells the search
/// which state it is in, so that none is followed twice.
class StrictNodeScheduler : public NodeScheduler {
 public:
  using NodeScheduler::NodeScheduler;

 protected:
  /// Notes something that decides what the program does next.
  void remember(std::uint64_t step) {
    history_ = (history_ ^ (history_ >> 29) ^ step) * 0x9E3779B97F4A7C15 + 1;
  }
  void run_callback(WorkId work) override;
  void run_oldest_job() override;
  /// Returns false if the request's callback is to be called now.
  bool settles_from_a_later_job(WorkId request);

  std::uint64_t history_ = 0;

 private:
  std::vector<ListPointer> lists_that_may_be_first() const override;
  void timer_phase(bool waited) override;
  void report_timer_state(bool waited);
  bool poll() override;
  void complete_io(std::size_t index) override;
  Flow serve_port(PortId port) override;

  bool may_skip_timers_ = environment_->loop_is_warm();
};

}  // namespace loopcheck::reference
