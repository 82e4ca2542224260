#include <algorithm>
#include <utility>

#include "properties/faults/catalogue.hpp"
#include "reference/node.hpp"

namespace loopcheck::injected {
namespace {

using reference::Instant;
using reference::NodeScheduler;

struct MergesTicks : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void run_main(WorkId script, Entry entry) override {
    merges = entry == Entry::Script;
    NodeScheduler::run_main(script, entry);
  }
  void next_tick(WorkId work) override {
    merges ? queue_microtask(work) : NodeScheduler::next_tick(work);
  }
  bool merges = false;
};

struct FirstTickInsideMicrotasks : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void run_oldest_job() override {
    const bool had_ticks = has_had_a_tick;
    NodeScheduler::run_oldest_job();
    if (!had_ticks && !jobs_.empty()) run_ticks();
  }
  void next_tick(WorkId work) override {
    has_had_a_tick = true;
    NodeScheduler::next_tick(work);
  }
  bool has_had_a_tick = false;
};

struct DrainsAfterTimerList : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  Flow run_list(const ListPointer& list, Instant time) override {
    in_list = true;
    const Flow flow = NodeScheduler::run_list(list, time);
    in_list = false;
    return flow;
  }
  Flow drain() override {
    return in_list && !(jobs_.empty() && ticks_.empty()) ? Flow::Completed : NodeScheduler::drain();
  }
  bool in_list = false;
};

struct ModuleRunsTicksFirst : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void run_main(WorkId script, Entry entry) override {
    starts_module = entry == Entry::Module;
    NodeScheduler::run_main(script, entry);
  }
  void run_jobs() override {
    if (std::exchange(starts_module, false) && !jobs_.empty()) run_ticks();
    NodeScheduler::run_jobs();
  }
  bool starts_module = false;
};

struct ImmediatesJoinTheBatch : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  Flow process_immediates() override {
    const Flow flow = NodeScheduler::process_immediates();
    if (flow == Flow::Interrupted || immediates_.empty() || drain() == Flow::Interrupted)
      return flow;
    return process_immediates();
  }
};

struct NoOpeningTimerPhase : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void timer_phase(bool waited) override {
    if (std::exchange(has_started, true) || immediates_.empty()) NodeScheduler::timer_phase(waited);
  }
  bool has_started = false;
};

struct NodeClearMissesDueTimer : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void clear_timer(WorkId work) override {
    Timer& timer = timers_.at(work);
    if (timer.list == nullptr || (timer.start + timer.delay).pinned * kMicrosPerMilli > now())
      return NodeScheduler::clear_timer(work);
    timer.repeats = false;
  }
};

struct OverflowSaturates : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  Millis coerce_delay(double delay) const override {
    return delay > INT32_MAX ? INT32_MAX : NodeScheduler::coerce_delay(delay);
  }
};

struct RefreshKeepsTheOldDeadline : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void refresh(WorkId work) override {
    const Timer& timer = timers_.at(work);
    if (timer.list == nullptr || timer.start.pinned == now() / kMicrosPerMilli)
      NodeScheduler::refresh(work);
  }
};

struct UnrefKeepsAlive : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  bool is_alive() const override { return NodeScheduler::is_alive() || !lists_by_key_.empty(); }
};

struct ReportsRejectionsPerPhase : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  Flow process_immediates() override {
    in_batch = true;
    const Flow flow = NodeScheduler::process_immediates();
    in_batch = false;
    return flow;
  }
  bool process_rejections() override { return !in_batch && NodeScheduler::process_rejections(); }
  bool in_batch = false;
};

struct ClosesBeforeImmediates : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void check_phase() override {
    drain();
    close_phase();
    NodeScheduler::check_phase();
  }
};

struct ClosesInOrder : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void close_phase() override {
    std::ranges::reverse(closing_ports_);
    NodeScheduler::close_phase();
  }
};

struct PortSkipsTheDrain : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  Flow serve_port(PortId port) override {
    serving = port;
    const Flow flow = NodeScheduler::serve_port(port);
    serving.reset();
    return flow;
  }
  Flow drain() override {
    const bool skips = serving && !ports_[*serving].messages.empty() && ports_[*serving].started &&
                       !(jobs_.empty() && ticks_.empty());
    return skips ? Flow::Completed : NodeScheduler::drain();
  }
  std::optional<PortId> serving;
};

struct BeforeExitComesOnce : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  bool emit_before_exit() override {
    return !std::exchange(has_come, true) && NodeScheduler::emit_before_exit();
  }
  bool has_come = false;
};

struct SkipsExitEvent : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void emit_exit() override {}
};

}  // namespace

void add_node_faults(std::vector<Fault>& all) {
  using enum Rule;
  constexpr Profile kHere = Profile::Node;
  all.insert(
      all.end(),
      {
          {"ticks-merged-into-microtasks", Drain,
           "In a CommonJS program, nextTick is queueMicrotask.", false, in<MergesTicks>(kHere)},
          {"first-tick-inside-microtasks", Drain,
           "The process's first tick cuts into a round of microtasks.", false,
           in<FirstTickInsideMicrotasks>(kHere)},
          {"drain-after-timer-list", Drain,
           "No drain runs between the timers of one list, as before Node 11.", false,
           in<DrainsAfterTimerList>(kHere)},
          {"no-drain-between-messages", Drain, "A port's messages share one drain.", false,
           in<PortSkipsTheDrain>(kHere)},
          {"module-runs-ticks-first", EntryMode, "An ES module starts as a CommonJS script does.",
           false, in<ModuleRunsTicksFirst>(kHere)},
          {"immediates-join-the-batch", ImmediateBatch,
           "An immediate set in the check phase runs in that phase.", false,
           in<ImmediatesJoinTheBatch>(kHere)},
          {"no-opening-timer-phase", OpeningTimerPhase,
           "The first immediate runs before a timer that is already overdue.", false,
           in<NoOpeningTimerPhase>(kHere)},
          {"close-before-immediates", ClosePhase, "Close callbacks run before the check phase.",
           false, in<ClosesBeforeImmediates>(kHere)},
          {"closes-in-order", CloseReverse,
           "Ports that close in one turn report in the order they closed.", false,
           in<ClosesInOrder>(kHere)},
          {"node-clear-misses-due-timer", NodeClearWins,
           "Clearing a timer that is already due does nothing.", false,
           in<NodeClearMissesDueTimer>(kHere)},
          {"overflow-saturates", NodeDelayCoercion,
           "A delay over 2^31-1 waits that long instead of 1 ms.", false,
           in<OverflowSaturates>(kHere)},
          {"refresh-keeps-the-deadline", Refresh, "refresh() does not restart a waiting timer.",
           false, in<RefreshKeepsTheOldDeadline>(kHere)},
          {"unref-keeps-the-loop-alive", Unref, "The loop waits for unref'd timers.", false,
           in<UnrefKeepsAlive>(kHere)},
          {"before-exit-comes-once", BeforeExit,
           "beforeExit does not come again after the work that it started.", false,
           in<BeforeExitComesOnce>(kHere)},
          {"no-exit-event", ExitEvent, "A process that runs out of work does not emit exit.", false,
           in<SkipsExitEvent>(kHere)},
          {"rejections-reported-per-phase", RejectionsInDrain,
           "Rejections are reported after the immediates, not after each.", false,
           in<ReportsRejectionsPerPhase>(kHere)},
      });
}

}  // namespace loopcheck::injected
