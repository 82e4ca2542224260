#include "properties/kit/trial.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/programs/shrink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <set>

#include "model/syntax/print.hpp"
#include "properties/campaign/compare.hpp"
#include "properties/oracles/permitted.hpp"
#include "reference/reference.hpp"

namespace loopcheck::kit {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

/// Another loop behind the Scheduler interface. That loop decides all order; what is kept here is
/// the values of promises, of which it knows only whether they are rejected.
class AdaptedScheduler final : public Scheduler, public PromiseScheduler, public TaskScheduler {
 public:
  AdaptedScheduler(Host& host, const Subject& subject, std::string& early_timer)
      : host_(host), has_(subject.capabilities), early_timer_(early_timer), loop_(subject.make()) {}

  // The script starts as a callback, since that is where an embedder drains its microtasks.
  void run(WorkId script, Entry /*entry*/) override {
    if (has_.tasks) {
      loop_->post(runner(script));
    } else if (has_.timers) {
      loop_->set_timer(script, milliseconds(0), runner(script));
    } else {
      runner(script)();
    }
    loop_->run();
    if (ending_) std::rethrow_exception(ending_);
  }

  Micros now() const override { return loop_->now().count(); }
  void spend(Micros /*duration*/) override {}
  void spend_on_clock_read(ClockRead /*read*/) override {
    loop_->advance(microseconds(kClockReadCost));
    // On a real clock too, so that a busy wait takes as few steps as on a virtual one.
    for (const Micros end = now() + kClockReadCost; !has_.virtual_time && now() < end;) {
    }
  }
  void after_callback(std::optional<WorkId> error_report) override {
    if (error_report) host_.run(*error_report);
  }

  void queue_microtask(WorkId work) override {
    with(has_.microtasks).queue_microtask(runner(work));
  }
  void queue_task(WorkId work, Source /*source*/) override { with(has_.tasks).post(runner(work)); }

  void set_timer(WorkId work, double delay, bool repeats) override {
    waiting_timers_.insert(work);
    const Micros start = now();
    with(has_.timers && !repeats)
        .set_timer(work, milliseconds(static_cast<Millis>(delay)), [=, this] {
          // A loop's clock may count whole milliseconds, and a real one may lag by another.
          const double waited = static_cast<double>(now() - start) / kMicrosPerMilli;
          if (waited <= delay - (has_.virtual_time ? 1 : 2))
            early_timer_ = fmt::format("a timer of {} ms fired after {:.1f} ms", delay, waited);
          waiting_timers_.erase(work);
          runner(work)();
        });
  }

  // The loop is asked to cancel only a timer that is still waiting, and only once.
  void cancel(WorkId work, Source source) override {
    if (source != Source::Timer) {
      cancelled_tasks_.insert(work);
    } else if (waiting_timers_.erase(work) == 1) {
      with(has_.cancelling).cancel_timer(work);
    }
  }

  // Each promise has one pair of resolving functions here, with the promise's number.
  ResolverId create_promise(PromiseId promise) override {
    with(has_.promises).make_promise(promise);
    promises_.resize(promise + 1);
    return promise;
  }

  void resolve(ResolverId promise, Value resolution) override {
    if (promises_[promise].is_resolved) return;
    const std::optional<PromiseId> source = host_.promise_in(resolution);
    if (source == promise) return settle(promise, {host_.self_resolution_error(promise), true});
    if (!source) {
      const Resolution examined = host_.examine(promise, resolution);
      if (examined.thenable_job) throw Stop{};
      return settle(promise, examined.outcome);
    }
    promises_[promise] = {.is_resolved = true, .follows = source};
    loop_->adopt(promise, *source);
  }

  void reject(ResolverId promise, Value reason) override {
    if (!promises_[promise].is_resolved) settle(promise, {reason, true});
  }

  void then(PromiseId promise, WorkId reaction, std::optional<PromiseId> derived) override {
    if (derived) create_promise(*derived);
    loop_->then(promise, [=, this](bool rejected) {
      guarded([&] {
        const Completion result = host_.run_reaction(reaction, {value_of(promise), rejected});
        if (derived)
          result.threw ? reject(*derived, result.value) : resolve(*derived, result.value);
      });
    });
  }

 private:
  struct PromiseRecord {
    bool is_resolved = false;
    std::optional<PromiseId> follows = {};
    Value value = {};
  };

  AnyLoop& with(bool is_supported) {
    if (!is_supported) throw Stop{};
    return *loop_;
  }

  void settle(PromiseId promise, Completion outcome) {
    promises_[promise] = {.is_resolved = true, .value = outcome.value};
    loop_->settle(promise, outcome.threw);
  }

  Value value_of(PromiseId promise) const {
    // The count ends a cycle, which only a faulty loop would settle.
    for (std::size_t hops = promises_.size(); hops > 0; --hops)
      promise = promises_[promise].follows.value_or(promise);
    return promises_[promise].value;
  }

  /// What ends the run must not unwind through the loop, which may be written in C.
  template <class Steps>
  void guarded(Steps steps) {
    try {
      if (!ending_) steps();
    } catch (...) {
      ending_ = std::current_exception();
    }
  }

  Callback runner(WorkId work) {
    return [this, work] {
      if (!cancelled_tasks_.contains(work)) guarded([&] { host_.run(work); });
    };
  }

  Host& host_;
  Capabilities has_;
  std::string& early_timer_;
  std::exception_ptr ending_;
  std::set<WorkId> waiting_timers_;
  std::set<WorkId> cancelled_tasks_;
  std::vector<PromiseRecord> promises_;
  std::unique_ptr<AnyLoop> loop_;
};

std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += " " + line;
  return text;
}

}  // namespace

GeneratorOptions generator_options_for(const Capabilities& has) {
  using enum Feature;
  GeneratorOptions options{.profile = Profile::Core,
                           .features = {Language, Bursts, Relays},
                           .size = 16,
                           .longest_delay = has.virtual_time ? 20 : 4};
  options.features.set(Immediates, has.tasks);
  options.features.set(Timeouts, has.timers);
  options.features.set(BusyWaits, has.timers);
  options.features.set(LongDelays, has.timers && has.virtual_time);
  options.features.set(Clears, has.cancelling);
  options.features.set(Microtasks, has.microtasks);
  for (const Feature feature : {Promises, Async, Finally, Combinators, Rejections})
    options.features.set(feature, has.promises);
  return options;
}

Trial try_on(const Subject& subject, const TestCase& test) {
  constexpr Micros kLongestRealRun = 500 * kMicrosPerMilli;
  const Executable executable = compile(test.program, test.entry);
  const Run pinned = run_program(executable, Profile::Core, reference::make_pinned_scheduler,
                                 {.limits = kSmallLimits});
  const Micros longest = subject.capabilities.virtual_time ? INT64_MAX : kLongestRealRun;
  // A cleared timer counts, since a faulty loop waits for it.
  const bool waits_too_long = pinned.trace.events.back().time > longest ||
                              std::ranges::any_of(pinned.trace.works, [&](const Work& work) {
                                return work.delay * kMicrosPerMilli > static_cast<double>(longest);
                              });
  if (pinned.ending != Ending::Finished || waits_too_long)
    return {.report = "the program does not end soon enough"};

  std::string early_timer;
  const Run run =
      run_program(executable, Profile::Core,
                  [&](Host& host, Profile /*profile*/) {
                    return std::make_unique<AdaptedScheduler>(host, subject, early_timer);
                  },
                  {.limits = kSmallLimits});
  if (run.ending == Ending::Stopped) return {.report = "the program needs more than the loop has"};

  const Lines log = run.trace.lines();
  Judgement judgement = judge(executable, Profile::Core, log, {.limits = kSmallLimits});
  if (early_timer.empty() && judgement.verdict != Verdict::Fail)
    return {judgement.verdict, judgement.rule, judgement.why_inconclusive};
  const Rule rule = early_timer.empty() ? judgement.rule : Rule::TimerNotEarly;
  return {Verdict::Fail, rule,
          fmt::format("The loop breaks {}: {}\n\n{}\nexpected:{}\nactual:  {}\n{}.\n",
                      name_of(rule), info_of(rule).summary, print(test.program),
                      joined(judgement.nearest.trace.lines()), joined(log),
                      early_timer.empty() ? describe_departure(judgement, log) : early_timer)};
}

Trial shrunk_trial(const Subject& subject, const TestCase& test, const Trial& failure) {
  Trial smallest = failure;
  shrink(test, [&](const TestCase& smaller) {
    Trial again = try_on(subject, smaller);
    if (again.verdict != Verdict::Fail || !is_same_kind(again.rule, failure.rule)) return false;
    smallest = std::move(again);
    return true;
  });
  return smallest;
}

}  // namespace loopcheck::kit
