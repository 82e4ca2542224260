// Faults that show only after a certain history, as those of a cache or a state machine do.
#include <map>

#include "properties/faults/catalogue.hpp"
#include "reference/browser.hpp"
#include "reference/node.hpp"

namespace loopcheck::injected {
namespace {

using reference::BrowserScheduler;
using reference::CoreScheduler;
using reference::NodeScheduler;

struct LosesTimerAfterRefChanges : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  enum class Stage : std::uint8_t { Fresh, Unreffed, Refreshed, Reffed };
  void set_ref(WorkId work, Source source, bool ref) override {
    NodeScheduler::set_ref(work, source, ref);
    if (source != Source::Timer || !timers_.at(work).active) return;
    if (!ref && stages[work] == Stage::Fresh) stages[work] = Stage::Unreffed;
    if (ref && stages[work] == Stage::Refreshed) stages[work] = Stage::Reffed;
  }
  void refresh(WorkId work) override {
    if (stages[work] == Stage::Reffed) return clear_timer(work);
    if (stages[work] == Stage::Unreffed) stages[work] = Stage::Refreshed;
    NodeScheduler::refresh(work);
  }
  std::map<WorkId, Stage> stages;
};

struct RevivesThreeTimes : NodeScheduler {
  using NodeScheduler::NodeScheduler;
  void refresh(WorkId work) override {
    const Timer& timer = timers_.at(work);
    if (timer.active || timer.cleared || ++revivals[work] <= 3) NodeScheduler::refresh(work);
  }
  std::map<WorkId, int> revivals;
};

struct ClearFailsAfterEachKind : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  enum class Stage : std::uint8_t { Fresh, AfterJob, AfterTask, AfterTimer };
  void run_task(Age age) override {
    running = tasks_.at(age).source;
    CoreScheduler::run_task(age);
  }
  void cancel(WorkId work, Source source) override {
    if (!ages_.contains(work)) return CoreScheduler::cancel(work, source);
    if (stage == Stage::AfterTimer) return;
    if (in_checkpoint_) {
      if (stage == Stage::Fresh) stage = Stage::AfterJob;
    } else if (stage == Stage::AfterJob && running == Source::Immediate) {
      stage = Stage::AfterTask;
    } else if (stage == Stage::AfterTask && running == Source::Timer) {
      stage = Stage::AfterTimer;
    }
    CoreScheduler::cancel(work, source);
  }
  Source running = Source::Script;
  Stage stage = Stage::Fresh;
};

struct LosesFrameAfterCancels : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void cancel(WorkId work, Source source) override {
    has_cancelled |= frame_callbacks_.contains(work);
    BrowserScheduler::cancel(work, source);
  }
  void update_the_rendering() override {
    if (frames_with_a_cancel == 3) frame_callbacks_.clear();
    has_cancelled = false;
    BrowserScheduler::update_the_rendering();
    if (has_cancelled) ++frames_with_a_cancel;
  }
  bool has_cancelled = false;
  int frames_with_a_cancel = 0;
};

struct LosesMessageAfterHandovers : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void start_port(PortId port) override {
    if (!started_ports_.contains(port) && held_messages_.contains(port)) ++late_starts;
    BrowserScheduler::start_port(port);
  }
  void post_to_port(PortId port, WorkId message) override {
    if (late_starts < 4) BrowserScheduler::post_to_port(port, message);
  }
  int late_starts = 0;
};

}  // namespace

void add_deep_faults(std::vector<Fault>& all) {
  using enum Rule;
  all.insert(all.end(),
             {
                 {"lost-after-ref-changes", Refresh,
                  "A timer is lost after unref, refresh, ref and refresh.", true,
                  in<LosesTimerAfterRefChanges>(Profile::Node)},
                 {"fourth-revival-ignored", Refresh, "refresh revives a timer only three times.",
                  true, in<RevivesThreeTimes>(Profile::Node)},
                 {"clear-fails-after-each-kind", ClearWins,
                  "Clearing stops working once a job, a task and a timer have each cleared, in "
                  "that order.",
                  true, in<ClearFailsAfterEachKind>(Profile::Core)},
                 {"frame-lost-after-cancels", ExactlyOnce,
                  "After three frames that each cancel a request, no frame callback runs.", true,
                  in<LosesFrameAfterCancels>(Profile::Browser)},
                 {"messages-lost-after-late-starts", ExactlyOnce,
                  "Messages are lost once four ports were started with some waiting.", true,
                  in<LosesMessageAfterHandovers>(Profile::Browser)},
             });
}

}  // namespace loopcheck::injected
