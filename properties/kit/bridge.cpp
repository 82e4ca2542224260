// The run itself, and tasks, timers, ticks and frames.
#include "properties/kit/bridge.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/run.hpp"

namespace loopcheck::kit {

Bridge::Bridge(Host& host, const BridgeOptions& options, Evidence& evidence)
    : EcmascriptScheduler(host, nullptr),
      options_(options),
      has_(options.subject.capabilities),
      evidence_(evidence) {
  call_loop([&] {
    loop_ = options.subject.make();
    if (has_.virtual_time) origin_ = loop_->now().count() / kMicrosPerMilli * kMicrosPerMilli;
  });
}

void Bridge::run(WorkId script, Entry entry) {
  if (entry == Entry::Module) lack("modules");
  try {
    call_loop([&] {
      start_script(script);
      loop_->run();
    });
    if (ending_) std::rethrow_exception(ending_);
    run_leading_adoption_jobs();
    if (options_.language == Profile::Node &&
        (host_.new_before_exit_event() || host_.new_exit_event()))
      lack("the end of a process");
    require_all_reports();
  } catch (...) {
    if (!ending_) ending_ = std::current_exception();
  }
  // A destructor may run callbacks, and they have to do nothing.
  const std::exception_ptr ending = std::exchange(ending_, std::make_exception_ptr(Stop{}));
  // A loop that was left in mid-run may not be fit to destroy.
  if (is_abandoned_) static_cast<void>(loop_.release());  // NOLINT(*-unused-return-value)
  loop_.reset();
  if (ending) std::rethrow_exception(ending);
}

void Bridge::start_script(WorkId script) {
  entrusted(script).is_waiting = true;
  Callback start = [this, script] { run_task(script); };
  if (options_.start == Start::BeforeRun || !(has_.tasks || has_.timers)) {
    start();
  } else if (has_.tasks) {
    loop_->post(std::move(start));
  } else {
    loop_->set_timer(timers_set_++, {}, std::move(start));
  }
}

// The loop ran its adoption jobs straight after the last callback, however late ours follow.
Micros Bridge::now() const {
  if (loop_ && !in_adoption_) last_time_ = loop_->now().count() - origin_;
  return last_time_;
}

void Bridge::spend_on_clock_read(ClockRead /*read*/) {
  call_loop([&] { loop_->advance(std::chrono::microseconds(kClockReadCost)); });
  // On a real clock too, so that a busy wait takes as few steps as on a virtual one.
  for (const Micros end = now() + kClockReadCost; !has_.virtual_time && now() < end;) {
  }
}

void Bridge::after_callback(std::optional<WorkId> error_report) {
  if (error_report) lack("callbacks that throw");
}

Bridge::Entrusted& Bridge::entrusted(WorkId work) {
  if (work >= entrusted_.size()) entrusted_.resize(work + 1);
  return entrusted_[work];
}

void Bridge::lack(std::string_view what) const {
  evidence_.lacks = what;
  throw Stop{};
}

void Bridge::need(bool has, const char* member) const {
  if (!has) lack(fmt::format("the member `{}`", member));
}

void Bridge::fail(Rule rule, std::string explanation) const {
  if (!evidence_.fault) evidence_.fault = Violation{rule, 0, std::move(explanation)};
  throw Stop{};
}

void Bridge::fail_on_exception() const {
  try {
    throw;
  } catch (const Runaway&) {
    fail(Rule::ExactlyOnce, "the loop keeps calling a callback that is not waiting");
  } catch (const std::exception& error) {
    fail(Rule::ExactlyOnce, fmt::format("the loop threw an exception: {}", error.what()));
  } catch (...) {
    fail(Rule::ExactlyOnce, "the loop threw an exception");
  }
}

// Callbacks that are not waiting may never stop coming.
void Bridge::note_call(WorkId work) {
  constexpr int kMostStrays = 8;
  Entrusted& given = entrusted(work);
  if (!given.is_waiting && ++given.stray_calls > kMostStrays && loop_) {
    is_abandoned_ = true;
    throw Runaway{};
  }
  if (!host_.work(work).repeats) given.is_waiting = false;
}

// All else runs out by itself, now that callbacks do nothing.
void Bridge::end_the_run() {
  ending_ = std::current_exception();
  for (WorkId timer = 0; timer < entrusted_.size(); ++timer) {
    if (host_.work(timer).repeats && std::exchange(entrusted_[timer].is_waiting, false))
      loop_->cancel_timer(entrusted_[timer].timer);
  }
}

void Bridge::begin_task() {
  if (!options_.terms.waives(options_.terms.rule_for_checkpoints())) run_leading_adoption_jobs();
  ++tasks_begun_;
}

// A loop cannot take back a task, so that is done here.
void Bridge::run_task(WorkId work) {
  called_back(work, [this, work] {
    const Source source = host_.work(work).source;
    if (entrusted(work).is_cancelled &&
        (source != Source::Timer ||
         options_.terms.waives(rule_for_cancelling(source, options_.terms.profile))))
      return;
    if (source != Source::Tick) {
      begin_task();
    } else if (last_source_ == Source::Microtask) {
      run_leading_adoption_jobs();
    }
    last_source_ = source;
    host_.run(work);
  });
}

void Bridge::queue_task(WorkId work, Source source) {
  if (!is_plain_task(source)) lack(fmt::format("{} tasks", name_of(source)));
  need(has_.tasks, "post");
  entrusted(work).is_waiting = true;
  call_loop([&] { loop_->post([this, work] { run_task(work); }); });
}

void Bridge::next_tick(WorkId work) {
  need(has_.ticks, "next_tick");
  entrusted(work).is_waiting = true;
  call_loop([&] { loop_->next_tick([this, work] { run_task(work); }); });
}

void Bridge::set_timer(WorkId work, double /*delay*/, bool repeats) {
  need(has_.timers, "set_timer");
  if (repeats) need(has_.intervals, "set_interval");
  start_timer(work);
}

void Bridge::start_timer(WorkId work) {
  const std::chrono::milliseconds delay(
      options_.terms.delay_of(host_.work(work), options_.language));
  if (delay.count() > options_.longest_delay) lack("a longer delay than the contract has");
  Entrusted& given = entrusted(work);
  const bool restarts = std::exchange(given.is_waiting, true);
  const bool repeats = host_.work(work).repeats;
  call_loop([&] {
    if (restarts && !repeats) return loop_->restart_timer(given.timer, delay);
    if (restarts) loop_->cancel_timer(given.timer);
    given.timer = timers_set_++;
    Callback fire = [this, work] { run_task(work); };
    repeats ? loop_->set_interval(given.timer, delay, std::move(fire))
            : loop_->set_timer(given.timer, delay, std::move(fire));
  });
}

// The loop is asked to restart only a timeout that is still waiting. Any other is set anew.
void Bridge::refresh(WorkId work) {
  need(has_.restart, "restart_timer");
  if (!entrusted(work).is_cancelled) start_timer(work);
}

void Bridge::cancel(WorkId work, Source source) {
  Entrusted& given = entrusted(work);
  if (std::exchange(given.is_cancelled, true)) return;
  if (source == Source::Timer) {
    need(has_.cancelling, "cancel_timer");
    given.is_waiting = false;
    call_loop([&] { loop_->cancel_timer(given.timer); });
  } else if (source == Source::Frame && std::exchange(given.is_waiting, false)) {
    call_loop([&] { loop_->cancel_frame(work); });
  }
}

void Bridge::request_frame(WorkId work) {
  need(has_.frames, "request_frame");
  entrusted(work).is_waiting = true;
  last_frame_request_ = work;
  call_loop([&] {
    loop_->request_frame(
        work, [this, work](std::chrono::microseconds time) { run_frame(work, time.count()); });
  });
}

void Bridge::run_frame(WorkId work, Micros time) {
  called_back(work, [&] {
    const bool starts_a_frame = work > last_of_this_frame_;
    const bool has_right_time = starts_a_frame ? time > frame_time_ : time == frame_time_;
    if (!has_right_time && !options_.terms.waives(Rule::FrameBatch)) {
      fail(Rule::FrameBatch,
           fmt::format("requestAnimationFrame (line {}) {}", host_.work(work).line,
                       starts_a_frame ? "ran in the frame that requested it"
                                      : "got another time than the rest of its frame"));
    }
    if (starts_a_frame) last_of_this_frame_ = last_frame_request_;
    frame_time_ = time;
    begin_task();
    last_source_ = Source::Frame;
    host_.run_frame_callback(work, time);
  });
}

}  // namespace loopcheck::kit
