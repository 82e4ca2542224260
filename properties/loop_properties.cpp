// The C++ API of the embeddable loop, against a model and against the reference.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <loopcheck/loop.hpp>
#include <map>

#include "properties/campaign/loop_pair.hpp"
#include "properties/subjects/scripted_clock.hpp"

namespace loopcheck {
namespace {

/// Small, or next to the edge of one of the wheel's levels.
rc::Gen<std::int64_t> amounts() {
  const auto near_an_edge = [](int level, int offset) {
    return (std::int64_t{2} << (6 * level)) + offset;
  };
  const auto any_of = [](int least, int past) {
    return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, past));
  };
  return rc::gen::oneOf(rc::gen::inRange<std::int64_t>(0, 8),
                        rc::gen::apply(near_an_edge, any_of(0, 6), any_of(-2, 3)));
}

/// Timers are numbered in the order they were set.
struct TimerModel {
  /// A real clock counts a delay from the end of its millisecond.
  void start(std::size_t timer, std::int64_t delay) {
    forget(timer);
    waiting.emplace(delay == 0 ? micros : (micros / 1000 + 1 + delay) * 1000, timer);
  }
  bool forget(std::size_t timer) {
    return std::erase_if(waiting, [&](const auto& entry) { return entry.second == timer; }) > 0;
  }
  std::optional<std::size_t> due() const {
    return waiting.empty() || waiting.begin()->first > micros
               ? std::nullopt
               : std::optional(waiting.begin()->second);
  }

  std::int64_t micros = 0;
  std::size_t timers_set = 0;
  /// Equal deadlines keep the order of insertion.
  std::multimap<std::int64_t, std::size_t> waiting;
};

struct TimedLoop {
  ScriptedClock clock;
  Loop loop{clock};
  std::vector<Handle> handles;
  std::optional<std::size_t> fired;
};

using TimerCommand = rc::state::Command<TimerModel, TimedLoop>;

struct SetTimer : TimerCommand {
  void apply(TimerModel& model) const override { model.start(model.timers_set++, delay); }
  void run(const TimerModel& model, TimedLoop& real) const override {
    real.handles.push_back(
        real.loop.set_timeout(std::chrono::milliseconds(delay),
                              [&real, timer = model.timers_set] { real.fired = timer; }));
  }
  void show(std::ostream& out) const override { out << "set_timeout(" << delay << ")"; }

  std::int64_t delay = *amounts();
};

/// Without a delay, it cancels.
struct ChangeTimer : TimerCommand {
  explicit ChangeTimer(const TimerModel& model)
      : timer(*rc::gen::inRange<std::size_t>(0, model.timers_set + 1)) {}

  void checkPreconditions(const TimerModel& model) const override {
    RC_PRE(timer < model.timers_set);
  }
  void apply(TimerModel& model) const override {
    if (model.forget(timer) && delay) model.start(timer, *delay);
  }
  void run(const TimerModel& model, TimedLoop& real) const override {
    const Handle handle = real.handles[timer];
    const bool was_live = delay ? real.loop.restart(handle, std::chrono::milliseconds(*delay))
                                : real.loop.cancel(handle);
    RC_ASSERT(was_live == TimerModel(model).forget(timer));
  }
  void show(std::ostream& out) const override {
    out << "change(" << timer << ", " << rc::toString(delay) << ")";
  }

  std::size_t timer;
  rc::Maybe<std::int64_t> delay = *rc::gen::maybe(amounts());
};

struct PassTime : TimerCommand {
  void apply(TimerModel& model) const override { model.micros += micros; }
  void run(const TimerModel& /*model*/, TimedLoop& real) const override {
    real.clock.time += std::chrono::microseconds(micros);
  }
  void show(std::ostream& out) const override { out << micros << " us pass"; }

  std::int64_t micros = *rc::gen::map(amounts(), [](std::int64_t amount) { return amount * 700; });
};

struct StepOnce : TimerCommand {
  void apply(TimerModel& model) const override {
    if (model.due()) model.waiting.erase(model.waiting.begin());
  }
  void run(const TimerModel& model, TimedLoop& real) const override {
    const std::optional<std::chrono::microseconds> deadline = real.loop.next_deadline();
    RC_ASSERT(deadline.has_value() != model.waiting.empty());
    if (deadline)
      RC_ASSERT(deadline->count() <= std::max(model.waiting.begin()->first, model.micros));
    real.loop.step();
    RC_ASSERT(std::exchange(real.fired, std::nullopt) == model.due());
  }
  void show(std::ostream& out) const override { out << "step()"; }
};

RC_GTEST_PROP(LoopApi, KeepsTimersAsItsModelDoes, ()) {
  TimedLoop real;
  rc::state::check(
      TimerModel(), real,
      rc::state::gen::execOneOfWithArgs<SetTimer, ChangeTimer, PassTime, StepOnce, StepOnce>());
}

rc::Gen<LoopCommand> loop_commands() {
  const auto below = [](unsigned past) {
    return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, past));
  };
  return rc::gen::build<LoopCommand>(
      rc::gen::set(&LoopCommand::action,
                   rc::gen::cast<LoopCommand::Action>(below(LoopCommand::kActionCount))),
      rc::gen::set(&LoopCommand::amount, rc::gen::cast<std::uint64_t>(amounts())),
      rc::gen::set(&LoopCommand::body, rc::gen::cast<std::uint8_t>(below(8))));
}

// Here callbacks make calls too.
RC_GTEST_PROP(LoopApi, BehavesAsTheReference, (bool has_real_clock)) {
  RC_TAG(has_real_clock ? "real clock" : "virtual clock");
  using Commands = std::vector<LoopCommand>;
  LoopPair pair(
      *rc::gen::container<LoopPair::Bodies>(4, rc::gen::container<Commands>(3, loop_commands())),
      has_real_clock);
  for (const LoopCommand& command : *rc::gen::container<Commands>(loop_commands())) {
    if (const std::optional<std::string> difference = pair.apply(command)) RC_FAIL(*difference);
  }
  if (const std::optional<std::string> difference = pair.run_to_end()) RC_FAIL(*difference);
}

}  // namespace
}  // namespace loopcheck
