// What C++ loops get wrong, each planted in a loop that otherwise passes.
#include <csignal>
#include <thread>

#include "asio_adapter.hpp"
#include "expectations.hpp"
#include "node_like_loop.hpp"
#include "page_loop.hpp"

namespace {

using loopcheck::Contract;
using loopcheck::kit::Area;
using Status = loopcheck::kit::Outcome::Status;

void set_params(const std::string& params) { setenv("RC_PARAMS", params.c_str(), 1); }

/// `seeds` is for a mistake that takes seconds to show. LOOPCHECK_ALL_SEEDS tries ten for those
/// too.
template <class Adapter>
void expect_caught_on_each_seed(Area area, const std::string& rule, const std::string& words = "",
                                int seeds = LOOPCHECK_FAULT_SEEDS) {
  const char* all = std::getenv("LOOPCHECK_ALL_SEEDS");
  for (int seed = 1; seed <= (all != nullptr ? 10 : seeds); ++seed) {
    set_params("seed=" + std::to_string(seed));
    expect_caught<Adapter>(area, rule, words);
  }
}

template <class Adapter>
void expect_suite_to_pass() {
  for (const Area area :
       {Area::Tasks, Area::Timers, Area::Microtasks, Area::Promises, Area::Everything}) {
    const auto outcome = loopcheck::kit::check(loopcheck::kit::kSubject<Adapter>, area);
    EXPECT_EQ(outcome.status, Status::Passed) << outcome.message;
  }
}

#define MISTAKE(Name, Base, area, rule, ...) \
  struct Name : Base {                       \
    __VA_ARGS__                              \
  };                                         \
  TEST(Mistakes, Name) { expect_caught_on_each_seed<Name>(Area::area, rule); }

// clang-format off
MISTAKE(DelaysTimesAThousand, SmallLoop, Timers, "timer-not-late",
  Key key_for(Millis delay) override { return SmallLoop::key_for(delay * 1000); })
MISTAKE(AMillisecondLate, SmallLoop, Timers, "timer-not-late",
  Key key_for(Millis delay) override { return SmallLoop::key_for(delay + Millis(1)); })
MISTAKE(TimersInStartOrder, SmallLoop, Timers, "timer-not-late",
  Key key_for(Millis delay) override { const Key key = SmallLoop::key_for(delay); return {key.second, key.first}; }
  Micros deadline_of(Key key) const override { return Millis(key.second); })
MISTAKE(IgnoringTheDelay, SmallLoop, Timers, "timer-not-early",
  Key key_for(Millis /*delay*/) override { return SmallLoop::key_for({}); })
MISTAKE(ReversedTies, SmallLoop, Cancelling, "timer-pair",
  Key key_for(Millis delay) override { const Key key = SmallLoop::key_for(delay); return {key.first, -key.second}; })
MISTAKE(SleepingWithTasksReady, SmallLoop, Timers, "task-not-late",
  bool step() override { if (!timers_.empty()) wait_until(deadline_of(timers_.begin()->first)); return SmallLoop::step(); })
MISTAKE(DelayIn31Bits, SmallLoop, Timers, "timer-not-early",
  Key key_for(Millis delay) override { return SmallLoop::key_for(Millis(static_cast<std::int32_t>(delay.count()))); })
MISTAKE(DelayIn32Bits, SmallLoop, Timers, "timer-not-early",
  Key key_for(Millis delay) override { return SmallLoop::key_for(Millis(static_cast<std::uint32_t>(delay.count()))); })
MISTAKE(DeadlineIn32Bits, SmallLoop, Timers, "timer-not-early",
  Key key_for(Millis delay) override { const Key key = SmallLoop::key_for(delay); return {static_cast<std::uint32_t>(key.first), key.second}; })
MISTAKE(NewestTaskFirst, SmallLoop, Tasks, "source-fifo",
  void post(Callback callback) override { tasks_.push_front(std::move(callback)); })
MISTAKE(NotCancelling, SmallLoop, Cancelling, "clear-wins",
  void cancel_timer(Timer& /*timer*/) override {})
MISTAKE(IntervalOutlivesItsOwnCancel, SmallLoop, Intervals, "clear-wins",
  void cancel_timer(Timer& timer) override { timers_.erase(timer->key); })
MISTAKE(IntervalFiresOnce, SmallLoop, Intervals, "exactly-once",
  void fire(const Timer& timer) override { call(timer->callback); })
MISTAKE(RestartDoesNothing, SmallLoop, Restart, "refresh",
  void restart_timer(Timer& /*timer*/, Millis /*delay*/) override {})
MISTAKE(DrainOf256, SmallLoop, Microtasks, "microtasks-before-macrotasks",
  void drain() override { for (int left = 256; left > 0 && !jobs_.empty(); --left) run_oldest_job(); })
MISTAKE(DrainOf4096, SmallLoop, Microtasks, "microtasks-before-macrotasks",
  void drain() override { for (int left = 4096; left > 0 && !jobs_.empty(); --left) run_oldest_job(); })
MISTAKE(NoDrainAsRunBegins, SmallLoop, Microtasks, "microtasks-before-macrotasks",
  void run() override { while (step()) {} })
MISTAKE(TimersBeforeRunAreLost, SmallLoop, Timers, "exactly-once",
  void run() override { timers_.clear(); SmallLoop::run(); })
MISTAKE(SettlingTwice, SmallLoop, Promises, "resolve-once",
  bool claim(Promise& promise) override { return SmallLoop::claim(promise) || promise.rejected; })
MISTAKE(SettlingAfterAdoption, SmallLoop, Promises, "resolve-once",
  bool claim(Promise& promise) override { return !promise.rejected; })
MISTAKE(AdoptingItself, SmallLoop, Promises, "self-resolution",
  void adopt(Promise* promise, Promise* source) override { if (claim(*promise)) queue_microtask([=, this] { follow(promise, source); }); })
MISTAKE(AdoptingWithoutAJob, SmallLoop, Promises, "resolve-thenable",
  void adopt(Promise* promise, Promise* source) override { if (promise == source) return reject(promise); if (claim(*promise)) follow(promise, source); })
MISTAKE(AdoptingAJobLate, SmallLoop, Promises, "resolve-thenable",
  void adopt(Promise* promise, Promise* source) override { if (promise == source) return reject(promise); if (claim(*promise)) queue_microtask([=, this] { queue_microtask([=, this] { follow(promise, source); }); }); })
MISTAKE(ReactionsInReverse, SmallLoop, Promises, "reaction-order",
  void settle(Promise& promise, bool rejected) override { std::ranges::reverse(promise.reactions); SmallLoop::settle(promise, rejected); })

MISTAKE(NoClamp, PageLoop, Timers, "nesting-clamp",
  Millis clamped(Millis delay) const override { return delay; })
MISTAKE(FrameTakesNewRequests, PageLoop, Frames, "frame-batch",
  void render(Micros time) override { while (has_frame_callback_up_to(INT32_MAX)) run_frame_callback(time); })
MISTAKE(FrameIsNotCancelled, PageLoop, Frames, "frame-batch",
  void cancel_frame(int /*frame*/) override {})
MISTAKE(RejectionIsNotReported, PageLoop, Rejections, "rejection-report",
  void notify(Promise* /*promise*/) override {})
MISTAKE(HandledRejectionIsReported, PageLoop, Rejections, "rejection-report",
  void settle(Promise& promise, bool rejected) override { if (rejected) post(unhandled_.at(&promise)); SmallLoop::settle(promise, rejected); })  // NOLINT(bugprone-parent-virtual-call): it skips the list of rejected promises.
MISTAKE(MicrotasksBeforeTicks, NodeLikeLoop, Ticks, "drain",
  void drain() override { while (!jobs_.empty()) run_oldest_job(); NodeLikeLoop::drain(); })
MISTAKE(ImmediatesStarveTimers, NodeLikeLoop, Timers, "immediate-batch",
  void check_phase() override { while (!tasks_.empty()) NodeLikeLoop::check_phase(); })
// clang-format on

template <int Times, int Over>
struct ScaledAsio : AsioAdapter {
  auto set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    return AsioAdapter::set_timer(delay * Times / Over, std::move(callback));
  }
};

TEST(Mistakes, HalfTheDelayOnARealClock) {
  expect_caught_on_each_seed<ScaledAsio<1, 2>>(Area::Timers, "timer-not-early", " ms and due at ",
                                               1);
}

TEST(Mistakes, DelaysTimesAThousandOnARealClock) {
  expect_caught_on_each_seed<ScaledAsio<1000, 1>>(Area::Timers, "timer-not-late", "waited from", 1);
}

/// Breaks down when it has three timers.
template <auto Breakdown>
struct Fragile : SmallLoop {
  void start(const Timer& timer, Millis delay) override {
    if (timers_.size() == 2) Breakdown();
    SmallLoop::start(timer, delay);
  }
};

template <auto Breakdown>
void expect_shrunk_breakdown(const std::string& words) {
  const auto outcome =
      loopcheck::kit::check(loopcheck::kit::kSubject<Fragile<Breakdown>>, Area::Timers);
  EXPECT_EQ(outcome.status, Status::Failed);
  EXPECT_NE(outcome.message.find(words), std::string::npos) << outcome.message;
  const std::size_t start = outcome.message.find("\n\n") + 2;
  const std::string program =
      outcome.message.substr(start, outcome.message.find("\n\n", start) - start);
  EXPECT_NE(program.find("setTimeout"), std::string::npos) << outcome.message;
  EXPECT_LT(std::ranges::count(program, '\n'), 3) << outcome.message;
}

void be_killed() { std::raise(SIGKILL); }
void throw_an_error() { throw std::length_error("the heap is full"); }
void block() { std::this_thread::sleep_for(std::chrono::hours(1)); }
void exit_quietly() { _exit(0); }
void fail_an_assertion() { ADD_FAILURE() << "This failure is planted."; }

TEST(Breakdowns, ACrashIsShrunk) { expect_shrunk_breakdown<be_killed>("killed by signal 9"); }
TEST(Breakdowns, AnExceptionIsShrunk) {
  expect_shrunk_breakdown<throw_an_error>("the heap is full");
}
TEST(Breakdowns, AHangIsShrunk) { expect_shrunk_breakdown<block>("did not end"); }
TEST(Breakdowns, AnExitIsNoPass) { expect_shrunk_breakdown<exit_quietly>("exit code 0"); }
TEST(Breakdowns, TheAdaptersOwnAssertionCounts) {
  expect_shrunk_breakdown<fail_an_assertion>("an assertion");
}

template <class Loop, Contract (*Declared)()>
struct With : Loop {
  static Contract contract() { return Declared(); }
};

Contract any_adoption() { return {.waived = {"resolve-thenable"}}; }
Contract any_ties() { return {.unordered_ties = true}; }
Contract coarse() { return {.precision = std::chrono::milliseconds(2)}; }
Contract from_a_callback() { return {.starts_in_a_callback = true}; }
Contract int_delays() { return {.longest_delay = std::chrono::milliseconds(INT32_MAX)}; }
Contract tiny_delays() { return {.longest_delay = std::chrono::milliseconds(1)}; }
Contract misspelt() { return {.waived = {"timer-pairs"}}; }

TEST(Contracts, ADeclarationPermitsWhatItNames) {
  expect_suite_to_pass<With<AdoptingWithoutAJob, any_adoption>>();
  expect_suite_to_pass<With<AdoptingAJobLate, any_adoption>>();
  expect_suite_to_pass<With<ReversedTies, any_ties>>();
  expect_suite_to_pass<With<AMillisecondLate, coarse>>();
  expect_suite_to_pass<With<NoDrainAsRunBegins, from_a_callback>>();
  expect_suite_to_pass<With<DelayIn31Bits, int_delays>>();
}

TEST(Contracts, AFailureNamesTheDeclaration) {
  expect_caught<AdoptingWithoutAJob>(Area::Promises, "resolve-thenable",
                                     R"(.waived = {"resolve-thenable"})");
  expect_caught<AMillisecondLate>(Area::Timers, "timer-not-late",
                                  ".precision = std::chrono::milliseconds(2)");
  expect_caught<NoDrainAsRunBegins>(Area::Microtasks, "microtasks-before-macrotasks",
                                    ".starts_in_a_callback");
  expect_caught<DelayIn31Bits>(Area::Timers, "timer-not-early", ".longest_delay");
}

TEST(Contracts, TheRestStaysInForce) {
  expect_caught<With<ReactionsInReverse, any_adoption>>(Area::Promises, "reaction-order");
  expect_caught<With<TimersInStartOrder, any_ties>>(Area::Timers, "timer-not-late");
  expect_caught<With<DelaysTimesAThousand, coarse>>(Area::Timers, "timer-not-late");
}

TEST(Contracts, WhatCannotBeCheckedIsNoPass) {
  using loopcheck::kit::check;
  using loopcheck::kit::kSubject;
  const auto unknown = check(kSubject<With<SmallLoop, misspelt>>, Area::Tasks);
  EXPECT_EQ(unknown.status, Status::Failed);
  EXPECT_NE(unknown.message.find("`timer-pairs`, which is no rule"), std::string::npos);
  set_params("seed=1 max_success=1");
  const auto discarded = check(kSubject<With<SmallLoop, tiny_delays>>, Area::Timers);
  EXPECT_EQ(discarded.status, Status::Failed);
  EXPECT_NE(discarded.message.find("were discarded"), std::string::npos) << discarded.message;
  set_params("seed=1");
  const auto skipped = check(kSubject<SmallLoop>, Area::Ticks);
  EXPECT_EQ(skipped.status, Status::Skipped);
  EXPECT_NE(skipped.message.find("next_tick"), std::string::npos);
}

}  // namespace
