#include <algorithm>

#include "properties/faults/catalogue.hpp"
#include "reference/browser.hpp"

namespace loopcheck::injected {
namespace {

using reference::BrowserScheduler;

struct ClampsALevelLate : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  Wait wait_of(WorkId timer, double delay) override {
    const Wait wait = BrowserScheduler::wait_of(timer, delay);
    return nesting_level() == 6 ? Wait{coerce_delay(delay)} : wait;
  }
};

struct DoesNotWrapDelays : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  Millis coerce_delay(double delay) const override {
    return delay >= 0x1p31 && delay < 0x1p40 ? INT32_MAX : BrowserScheduler::coerce_delay(delay);
  }
};

struct NoCheckpointBetweenListeners : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void run_task(Age age) override {
    const Source source = tasks_.at(age).source;
    in_event = source == Source::Input || source == Source::Port || source == Source::WindowMessage;
    BrowserScheduler::run_task(age);
    in_event = false;
  }
  void after_callback(std::optional<WorkId> error_report) override {
    if (!in_event || error_report) BrowserScheduler::after_callback(error_report);
  }
  bool in_event = false;
};

struct FrameTakesNewRequests : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void update_the_rendering() override {
    BrowserScheduler::update_the_rendering();
    while (!frame_callbacks_.empty())
      run_frame_callback(*frame_callbacks_.begin(), next_frame_ - kFramePeriod);
  }
};

struct CancelMissesTheFrame : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void update_the_rendering() override {
    batch = frame_callbacks_;
    BrowserScheduler::update_the_rendering();
  }
  void cancel(WorkId work, Source source) override {
    if (!batch.contains(work)) BrowserScheduler::cancel(work, source);
  }
  std::set<WorkId> batch;
};

struct IdleNewestFirst : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void run_idle_callback(WorkId work, bool timed_out) override {
    const WorkId newest = *idle_callbacks_.rbegin();
    const bool swaps = host_.work(work).delay == 0 && host_.work(newest).delay == 0;
    BrowserScheduler::run_idle_callback(swaps ? newest : work, timed_out);
  }
};

struct DeliversBeforeStart : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void post_to_port(PortId port, WorkId message) override {
    started_ports_.insert(port);
    BrowserScheduler::post_to_port(port, message);
  }
};

struct DoesNotCoalesce : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void observer_got_record(ObserverId observer) override {
    mutation_microtask_queued_ = false;
    BrowserScheduler::observer_got_record(observer);
  }
};

struct ReportsHandledRejections : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void report_rejections(const std::vector<PromiseId>& promises) override {
    for (const PromiseId promise : promises) promises_[promise].is_handled = false;
    BrowserScheduler::report_rejections(promises);
  }
};

struct ThrowStopsInterval : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void run_timer(WorkId work, double delay) override {
    running = work;
    BrowserScheduler::run_timer(work, delay);
  }
  void after_callback(std::optional<WorkId> error_report) override {
    if (error_report && host_.work(*error_report).parent == running) active_timers_.erase(running);
    BrowserScheduler::after_callback(error_report);
  }
  WorkId running = kNoWork;
};

struct IgnoresPriorities : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  WorkId next_posted_task() const override { return posted_tasks_.begin()->first; }
};

struct YieldGoesToTheBack : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void post_task(WorkId work, Priority priority) override {
    BrowserScheduler::post_task(work, priority / 2 * 2);
  }
};

/// Swaps a new task with the last one of its source, if they are equally due.
template <Source Of>
struct SwapsTies : BrowserScheduler {
  using BrowserScheduler::BrowserScheduler;
  void add_task(Task task, Age age) override {
    const auto other = std::ranges::find_if(tasks_, [&](const auto& entry) {
      return entry.first.runnable_at == age.runnable_at && entry.second.source == Of &&
             host_.work(entry.second.work).subject == 0;
    });
    if (task.source == Of && host_.work(task.work).subject == 0 && other != tasks_.end()) {
      std::swap(task, other->second);
      ages_[other->second.work] = other->first;
    }
    BrowserScheduler::add_task(std::move(task), age);
  }
};

}  // namespace

void add_browser_faults(std::vector<Fault>& all) {
  using enum Rule;
  constexpr Profile kHere = Profile::Browser;
  all.insert(
      all.end(),
      {
          {"clamp-a-level-late", NestingClamp, "The seventh nested timer is not clamped.", false,
           in<ClampsALevelLate>(kHere)},
          {"delay-not-wrapped", DelayCoercion, "A delay of 2^31 or more saturates.", false,
           in<DoesNotWrapDelays>(kHere)},
          {"no-checkpoint-between-listeners", ListenerCheckpoint,
           "Microtasks wait for all listeners of a host's event.", false,
           in<NoCheckpointBetweenListeners>(kHere)},
          {"frame-takes-new-requests", FrameBatch,
           "A callback requested in a frame runs in that frame.", false,
           in<FrameTakesNewRequests>(kHere)},
          {"cancel-misses-the-frame", FrameBatch,
           "A callback cannot be cancelled once its frame has begun.", false,
           in<CancelMissesTheFrame>(kHere)},
          {"idle-newest-first", IdleFifo, "Idle callbacks run newest first.", false,
           in<IdleNewestFirst>(kHere)},
          {"port-delivers-before-start", PortFifo,
           "A port delivers although it has not been started.", false,
           in<DeliversBeforeStart>(kHere)},
          {"mutations-not-coalesced", MutationCoalesce,
           "Each mutation queues a microtask of its own.", false, in<DoesNotCoalesce>(kHere)},
          {"observers-in-creation-order", MutationObserverOrder,
           "Observers are called in the order they were made.", false,
           departing_from(MutationObserverOrder)},
          {"handled-rejection-reported", RejectionReport,
           "A rejection that got its handler in time is still reported.", false,
           in<ReportsHandledRejections>(kHere)},
          {"error-before-microtasks", ErrorVsMicrotasks,
           "The error event comes before the callback's microtasks.", false,
           departing_from(ErrorVsMicrotasks)},
          {"priorities-ignored", TaskPriority, "Posted tasks run in the order they were posted.",
           false, in<IgnoresPriorities>(kHere)},
          {"yield-goes-to-the-back", TaskPriority,
           "What follows scheduler.yield waits behind the tasks of its priority.", false,
           in<YieldGoesToTheBack>(kHere)},
          {"load-before-content", LoadOrder, "load comes before DOMContentLoaded.", false,
           in<SwapsTies<Source::Lifecycle>>(kHere)},
          {"abort-timeouts-swap", AbortOrder,
           "Of two equal AbortSignal timeouts, the later aborts first.", false,
           in<SwapsTies<Source::Wait>>(kHere)},
          {"throw-stops-interval", ExactlyOnce, "An interval stops once its callback throws.",
           false, in<ThrowStopsInterval>(kHere)},
      });
}

}  // namespace loopcheck::injected
