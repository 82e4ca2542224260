// Each invariant against a trace that is written out by hand: as it should be, and broken.
#include "properties/oracles/invariants.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace loopcheck {
namespace {

/// Starts inside the script.
class Sketch {
 public:
  explicit Sketch(Profile profile, Entry entry = Entry::Script) : profile_(profile), entry_(entry) {
    begin(enqueue(Source::Script));
  }

  WorkId add(Work work) {
    work.parent = running_;
    if (work.source == Source::Microtask && work.rule == Rule::ExactlyOnce)
      work.rule = Rule::JobFifo;
    trace_.works.push_back(work);
    return static_cast<WorkId>(trace_.works.size() - 1);
  }
  WorkId enqueue(Source source, double delay = 0) {
    const WorkId work = add({.source = source, .delay = delay});
    note(EventKind::Enqueue, work);
    return work;
  }
  Sketch& note(EventKind kind, WorkId work, std::uint32_t subject = 0) {
    trace_.events.push_back({.kind = kind, .work = work, .subject = subject, .time = now_});
    return *this;
  }
  Sketch& begin(WorkId work) { return note(EventKind::Begin, running_ = work); }
  Sketch& end() { return note(EventKind::End, running_); }
  Sketch& run(std::initializer_list<WorkId> works) {
    for (const WorkId work : works) begin(work).end();
    return *this;
  }
  Sketch& wait(Millis millis) {
    now_ += millis * kMicrosPerMilli;
    return *this;
  }

  void expect_fine() const {
    const std::optional<Violation> violation = check_invariants(observation());
    EXPECT_EQ(violation ? violation->explanation : "", "");
  }
  void expect_broken(std::string_view name, Rule rule) const {
    const auto invariant = std::ranges::find(invariants(), name, &Invariant::name);
    ASSERT_TRUE(invariant != invariants().end() && invariant->profiles.has(profile_));
    for (const std::optional<Violation>& violation :
         {invariant->check(observation()), check_invariants(observation())}) {
      EXPECT_EQ(violation ? name_of(violation->rule) : "nothing", name_of(rule));
    }
  }

 private:
  Observation observation() const { return {trace_, profile_, entry_, true}; }

  Trace trace_;
  Profile profile_;
  Entry entry_;
  WorkId running_ = kNoWork;
  Micros now_ = 0;
};

TEST(Invariants, RunToCompletion) {
  Sketch sketch(Profile::Ecmascript);
  const WorkId job = sketch.enqueue(Source::Microtask);
  Sketch(sketch).end().run({job}).expect_fine();
  sketch.run({job}).expect_broken("RunToCompletion", Rule::RunToCompletion);
}

TEST(Invariants, ClearedNeverRuns) {
  for (const auto& [profile, rule] : {std::pair(Profile::Browser, Rule::ClearWins),
                                      std::pair(Profile::Node, Rule::NodeClearWins)}) {
    Sketch sketch(profile);
    const WorkId timer = sketch.enqueue(Source::Timer);
    sketch.note(EventKind::Cancel, timer).end().expect_fine();
    sketch.wait(1).run({timer}).expect_broken("ClearedNeverRuns", rule);
  }
}

TEST(Invariants, NoCallbackLostOrRunTwice) {
  Sketch sketch(Profile::Node);
  const WorkId immediate = sketch.enqueue(Source::Immediate);
  Sketch(sketch).note(EventKind::Ref, immediate, 0).end().expect_fine();
  sketch.end().expect_broken("NoCallbackLostOrRunTwice", Rule::ExactlyOnce);
  sketch.run({immediate}).expect_fine();
  sketch.run({immediate}).expect_broken("NoCallbackLostOrRunTwice", Rule::ExactlyOnce);
}

TEST(Invariants, ReactionsInAttachmentOrder) {
  Sketch sketch(Profile::Ecmascript);
  const WorkId first = sketch.add({.source = Source::Microtask});
  const WorkId second = sketch.add({.source = Source::Microtask});
  sketch.note(EventKind::Attach, first).note(EventKind::Attach, second).note(EventKind::Fulfill, 0);
  sketch.note(EventKind::Enqueue, first).note(EventKind::Enqueue, second).end();
  Sketch(sketch).run({first, second}).expect_fine();
  sketch.run({second, first}).expect_broken("ReactionsInAttachmentOrder", Rule::ReactionOrder);
}

TEST(Invariants, DeadlineOrder) {
  Sketch sketch(Profile::Core);
  const WorkId timer = sketch.enqueue(Source::Timer, 1);
  const WorkId task = sketch.wait(50).enqueue(Source::Immediate);
  Sketch(sketch.end()).run({timer, task}).expect_fine();
  sketch.run({task, timer}).expect_broken("DeadlineOrder", Rule::DeadlineOrder);
}

TEST(Invariants, ImmediatesFollowIo) {
  Sketch sketch(Profile::Node);
  const WorkId request = sketch.enqueue(Source::Io);
  const WorkId timer = sketch.end().begin(request).enqueue(Source::Timer);
  const WorkId immediate = sketch.enqueue(Source::Immediate);
  Sketch(sketch.wait(5).end()).run({immediate, timer}).expect_fine();
  sketch.run({timer, immediate}).expect_broken("NodePhases", Rule::IoThenImmediate);
}

TEST(Invariants, TimersRunBetweenBatchesOfImmediates) {
  Sketch sketch(Profile::Node);
  const WorkId timer = sketch.enqueue(Source::Timer);
  const WorkId first = sketch.enqueue(Source::Immediate);
  const WorkId second = sketch.enqueue(Source::Immediate);
  const WorkId later = sketch.end().begin(first).enqueue(Source::Immediate);
  Sketch(sketch.wait(5).end()).run({second, timer, later}).expect_fine();
  Sketch(sketch).run({timer, second, later}).expect_broken("NodePhases", Rule::ImmediateBatch);
  sketch.run({second, later, timer}).expect_broken("NodePhases", Rule::ImmediateBatch);
}

TEST(Invariants, FrameBatches) {
  Sketch sketch(Profile::Browser);
  const WorkId message = sketch.enqueue(Source::WindowMessage);
  const WorkId first = sketch.enqueue(Source::Frame);
  const WorkId second = sketch.enqueue(Source::Frame);
  const WorkId later = sketch.end().begin(first).enqueue(Source::Frame);
  Sketch(sketch.end()).run({second, message}).wait(17).run({later}).expect_fine();
  Sketch(sketch)
      .run({message, second})
      .wait(17)
      .run({later})
      .expect_broken("FrameBatches", Rule::FrameBatch);
  sketch.run({second, later, message}).expect_broken("FrameBatches", Rule::FrameBatch);
}

TEST(Invariants, PostedTasksByPriority) {
  Sketch sketch(Profile::Browser);
  const WorkId older = sketch.enqueue(Source::Posted);
  const WorkId urgent = sketch.enqueue(Source::Posted);
  sketch.note(EventKind::Prioritize, older, 2).note(EventKind::Prioritize, urgent, 4);
  Sketch(sketch).end().run({urgent, older}).expect_fine();
  Sketch(sketch)
      .end()
      .run({older, urgent})
      .expect_broken("PostedTasksByPriority", Rule::TaskPriority);
  sketch.note(EventKind::Prioritize, older, 4).end();
  sketch.run({urgent, older}).expect_broken("PostedTasksByPriority", Rule::TaskPriority);
}

TEST(Invariants, ExitComesLast) {
  for (const Rule event : {Rule::BeforeExit, Rule::ExitEvent}) {
    Sketch sketch(Profile::Node);
    const WorkId immediate = sketch.enqueue(Source::Immediate);
    const WorkId ending = sketch.add({.source = Source::Lifecycle, .rule = event});
    sketch.note(EventKind::Enqueue, ending).end();
    Sketch(sketch).run({immediate, ending}).expect_fine();
    Sketch(sketch).run({ending, immediate}).expect_broken("ExitComesLast", Rule::BeforeExit);
    const WorkId late = sketch.run({immediate}).begin(ending).enqueue(Source::Immediate);
    sketch.end().run({late});
    event == Rule::BeforeExit ? sketch.expect_fine()
                              : sketch.expect_broken("ExitComesLast", Rule::ExitEvent);
  }
}

TEST(Invariants, MicrotaskFifo) {
  Sketch sketch(Profile::Ecmascript);
  const WorkId first = sketch.enqueue(Source::Microtask);
  const WorkId second = sketch.enqueue(Source::Microtask);
  Sketch(sketch.end()).run({first, second}).expect_fine();
  sketch.run({second, first}).expect_broken("MicrotaskFifo", Rule::JobFifo);
}

TEST(Invariants, MicrotasksBeforeMacrotasks) {
  for (const auto& [profile, rule] : {std::pair(Profile::Core, Rule::MicrotasksBeforeMacrotasks),
                                      std::pair(Profile::Node, Rule::Drain)}) {
    Sketch sketch(profile);
    const WorkId task = sketch.enqueue(Source::Immediate);
    const WorkId job = sketch.enqueue(Source::Microtask);
    Sketch(sketch.end()).run({job, task}).expect_fine();
    sketch.run({task, job}).expect_broken("MicrotasksBeforeMacrotasks", rule);
  }
}

TEST(Invariants, AHandledThrowPostponesNodesDrainByOneCallback) {
  Sketch sketch(Profile::Node);
  const WorkId first = sketch.enqueue(Source::Immediate);
  const WorkId second = sketch.enqueue(Source::Immediate);
  const WorkId third = sketch.enqueue(Source::Immediate);
  const WorkId job = sketch.end().begin(first).enqueue(Source::Microtask);
  sketch.note(EventKind::Throw, first).end();
  Sketch(sketch).run({second, job, third}).expect_fine();
  sketch.run({second, third, job}).expect_broken("MicrotasksBeforeMacrotasks", Rule::Drain);
}

TEST(Invariants, MicrotaskQueueDrainsFully) {
  Sketch sketch(Profile::Browser);
  const WorkId timer = sketch.enqueue(Source::Timer);
  const WorkId outer = sketch.enqueue(Source::Microtask);
  const WorkId inner = sketch.end().begin(outer).enqueue(Source::Microtask);
  Sketch(sketch.end()).run({inner, timer}).expect_fine();
  sketch.run({timer, inner})
      .expect_broken("MicrotaskQueueDrainsFully", Rule::MicrotasksBeforeMacrotasks);
}

TEST(Invariants, TicksBeforeMicrotasks) {
  for (const Entry entry : {Entry::Script, Entry::Module}) {
    Sketch sketch(Profile::Node, entry);
    WorkId first = sketch.enqueue(Source::Tick);
    WorkId second = sketch.enqueue(Source::Microtask);
    if (entry == Entry::Module) std::swap(first, second);
    Sketch(sketch.end()).run({first, second}).expect_fine();
    sketch.run({second, first})
        .expect_broken("TicksBeforeMicrotasks",
                       entry == Entry::Module ? Rule::EntryMode : Rule::Drain);
  }
}

TEST(Invariants, TaskFifoPerSource) {
  Sketch sketch(Profile::Browser);
  const WorkId first = sketch.enqueue(Source::WindowMessage);
  const WorkId second = sketch.enqueue(Source::WindowMessage);
  const WorkId other = sketch.enqueue(Source::Network);
  Sketch(sketch.end()).run({other, first, second}).expect_fine();
  sketch.run({second, first, other}).expect_broken("TaskFifoPerSource", Rule::SourceFifo);
}

TEST(Invariants, NoTimerEarly) {
  Sketch sketch(Profile::Browser);
  const WorkId timer = sketch.enqueue(Source::Timer, 10);
  Sketch(sketch.end().wait(9)).wait(1).run({timer}).expect_fine();
  sketch.run({timer}).expect_broken("NoTimerEarly", Rule::TimerNotEarly);
}

TEST(Invariants, TimerOrder) {
  for (const Profile profile : {Profile::Browser, Profile::Node}) {
    Sketch sketch(profile);
    const WorkId first = sketch.enqueue(Source::Timer, 5);
    const WorkId equal = sketch.enqueue(Source::Timer, 5);
    const WorkId longer = sketch.enqueue(Source::Timer, 6);
    Sketch(sketch.end().wait(6)).run({first, equal, longer}).expect_fine();
    Sketch(sketch)
        .run({equal, first, longer})
        .expect_broken("TimerOrder", profile == Profile::Node ? Rule::ListFifo : Rule::TimerPair);
    sketch.run({longer, first, equal});
    profile == Profile::Node ? sketch.expect_fine()
                             : sketch.expect_broken("TimerOrder", Rule::TimerPair);
  }
}

TEST(Invariants, UnhandledRejectionsReported) {
  Sketch sketch(Profile::Browser);
  sketch.note(EventKind::Reject, 0)
      .end()
      .expect_broken("UnhandledRejectionsReported", Rule::RejectionReport);
  sketch.run({sketch.enqueue(Source::Rejection)}).expect_fine();
}

}  // namespace
}  // namespace loopcheck
