#include <cstdlib>
#include <utility>

#include "properties/faults/catalogue.hpp"
#include "reference/core.hpp"

namespace loopcheck::injected {
namespace {

using reference::CoreScheduler;

struct CheckpointAfterTimerBatch : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void run_task(Age age) override {
    in_timer = tasks_.at(age).source == Source::Timer;
    CoreScheduler::run_task(age);
  }
  void perform_microtask_checkpoint() override {
    const bool timer_is_due = !tasks_.empty() && tasks_.begin()->second.source == Source::Timer &&
                              tasks_.begin()->first.runnable_at <= now();
    if (!in_timer || !timer_is_due) CoreScheduler::perform_microtask_checkpoint();
  }
  bool in_timer = false;
};

struct OneRoundOfMicrotasks : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void run_jobs() override {
    if (tasks_.empty()) return CoreScheduler::run_jobs();
    for (std::size_t count = jobs_.size(); count > 0; --count) run_oldest_job();
  }
};

struct NoCheckpointAfterScript : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void perform_microtask_checkpoint() override {
    if (std::exchange(is_past_script, true) || tasks_.empty())
      CoreScheduler::perform_microtask_checkpoint();
  }
  bool is_past_script = false;
};

/// Swaps a new task with the one that was added just before it, if both are of this source and
/// equally due.
template <Source Of>
struct SwapsNeighbours : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void add_task(Task task, Age age) override {
    const auto neighbour = tasks_.find({age.runnable_at, age.sequence - 1});
    const auto is_candidate = [&](const Task& other) {
      return other.source == Of && !host_.work(other.work).repeats &&
             other.wait.pinned == task.wait.pinned;
    };
    if (neighbour != tasks_.end() && is_candidate(task) && is_candidate(neighbour->second)) {
      std::swap(task, neighbour->second);
      ages_[neighbour->second.work] = neighbour->first;
    }
    CoreScheduler::add_task(std::move(task), age);
  }
};

struct ClearMissesDueTimer : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void cancel(WorkId work, Source source) override {
    if (source == Source::Timer && ages_.contains(work) && ages_[work].runnable_at <= now())
      ages_.erase(work);
    CoreScheduler::cancel(work, source);
  }
};

struct LosesTimerAtBoundary : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void add_task(Task task, Age age) override {
    if (age.runnable_at == 0 || age.runnable_at % (4096 * kMicrosPerMilli) != 0)
      CoreScheduler::add_task(std::move(task), age);
  }
};

struct FiresEarly : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  Wait wait_of(WorkId /*timer*/, double delay) override {
    return {static_cast<Millis>(delay > 8 ? delay - 1 : delay)};
  }
};

struct RearmsBeforeCallback : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void run_timer(WorkId work, double delay) override {
    if (!host_.work(work).repeats || delay != 0) return CoreScheduler::run_timer(work, delay);
    start_timer(work, delay, true);
    host_.run(work);
  }
};

/// Breaks down when the timer that is running is cleared while another one waits.
template <bool Hangs>
struct BreaksDownOnSelfClear : CoreScheduler {
  using CoreScheduler::CoreScheduler;
  void cancel(WorkId work, Source source) override {
    if (active_timers_.contains(work) && !ages_.contains(work) && active_timers_.size() > 1) {
      for (volatile bool spins = Hangs; spins;) {
      }
      std::abort();
    }
    CoreScheduler::cancel(work, source);
  }
};

}  // namespace

void add_task_faults(std::vector<Fault>& all) {
  using enum Rule;
  constexpr Profile kHere = Profile::Core;
  all.insert(all.end(),
             {
                 {"checkpoint-after-timer-batch", MicrotasksBeforeMacrotasks,
                  "Microtasks run after all due timers, not after each.", false,
                  in<CheckpointAfterTimerBatch>(kHere)},
                 {"one-round-of-microtasks", MicrotasksBeforeMacrotasks,
                  "A checkpoint leaves the microtasks that were queued during it.", false,
                  in<OneRoundOfMicrotasks>(kHere)},
                 {"no-checkpoint-after-script", MicrotasksBeforeMacrotasks,
                  "The first task runs before the script's microtasks.", false,
                  in<NoCheckpointAfterScript>(kHere)},
                 {"unstable-timer-tie", TimerPair, "Of two equal timers, the later fires first.",
                  false, in<SwapsNeighbours<Source::Timer>>(kHere)},
                 {"tasks-swap", SourceFifo, "Of two tasks queued together, the later runs first.",
                  false, in<SwapsNeighbours<Source::Immediate>>(kHere)},
                 {"clear-misses-due-timer", ClearWins,
                  "Clearing a timer that is already due does nothing.", false,
                  in<ClearMissesDueTimer>(kHere)},
                 {"timer-lost-at-wheel-boundary", ExactlyOnce,
                  "A timer whose deadline is a multiple of 4096 ms is lost.", true,
                  in<LosesTimerAtBoundary>(kHere)},
                 {"timer-a-millisecond-early", TimerNotEarly, "Timers over 8 ms fire 1 ms early.",
                  false, in<FiresEarly>(kHere)},
                 {"zero-interval-jumps-the-queue", IntervalRearm,
                  "A zero interval is queued again before its callback runs.", false,
                  in<RearmsBeforeCallback>(kHere)},
                 {"scheduler-crashes", ExactlyOnce,
                  "The scheduler crashes when a timer clears itself while another one waits.",
                  false, in<BreaksDownOnSelfClear<false>>(kHere)},
                 {"scheduler-hangs", ExactlyOnce,
                  "The scheduler spins when a timer clears itself while another one waits.", false,
                  in<BreaksDownOnSelfClear<true>>(kHere)},
             });
}

}  // namespace loopcheck::injected
