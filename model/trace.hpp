#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/sources.hpp"

namespace loopcheck {

using Micros = std::int64_t;
using Millis = std::int64_t;

inline constexpr Micros kMicrosPerMilli = 1000;
// Stored corpus cases depend on these three, so they are part of the corpus format.
inline constexpr Micros kTaskCost = 10;
inline constexpr Micros kClockReadCost = 100;
inline constexpr Micros kFramePeriod = 16'667;

/// Identifiers count up from 0 within a run.
using WorkId = std::uint32_t;
using PromiseId = std::uint32_t;
using PortId = std::uint32_t;

inline constexpr WorkId kNoWork = UINT32_MAX;

/// Something that the program asked to have run later.
struct Work {
  Source source = Source::Script;
  /// The rule that bears most on when it runs.
  Rule rule = Rule::ExactlyOnce;
  /// The same until a scheduler cites another. An invariant never reads it.
  Rule cited_rule = rule;
  bool repeats = false;
  bool is_thenable_job = false;
  /// Port: the receiving port. Rejection: the promise. Lifecycle: 1 for exit. Timer and Wait: the
  /// API whose waits it is ordered with, where 0 is the usual one.
  std::uint32_t subject = 0;
  /// The API or the step of a spec that made it, such as "setTimeout" or "await".
  const char* api = "";
  /// Timer, Wait and Input: the delay as given, before coercion. Idle: the timeout, or 0.
  double delay = 0;
  /// The work that was running when this was made.
  WorkId parent = kNoWork;
  /// The work that led to it, where that is not the one that was running when it was enqueued.
  std::optional<WorkId> cause = {};
  /// The line that made it, and the line on which its callback starts (0 if it has none).
  std::uint32_t line = 0;
  std::uint32_t callback_line = 0;
};

enum class EventKind : std::uint8_t {
  Enqueue,     // `work` joins its queue; for a timer, its wait starts
  Cancel,      // `work`
  Refresh,     // `work`
  Prioritize,  // `work`; `subject` is its new priority
  Ref,         // `work`; `subject` is 1 for ref and 0 for unref
  Begin,       // `work` gets the empty stack
  Throw,       // the running callback ends in an uncaught throw
  End,         // `work` leaves the stack empty
  Resume,      // `work` goes on with its next listener or observer
  Log,         // `subject` indexes Trace::logs
  Attach,      // `work` is a reaction to promise `subject`
  Fulfill,     // promise `subject`
  Reject,      // promise `subject`
  StartPort,   // port `subject`
  StopPort,    // port `subject`
  ClosePort,   // port `subject`
  // Only in a detailed trace.
  Make,  // promise `subject`
  // For these, `subject` indexes Trace::labels.
  Call,
  Return,
  Suspend,  // a function leaves the stack at an await or a yield
  Raise,    // a throw, which may yet be caught
  Unwind,   // a function leaves the stack by that throw
  Listen,
  Unlisten,
  Warn,  // what a host would write to stderr
};

struct Event {
  EventKind kind = EventKind::Begin;
  /// Why it happens here. Only the reference scheduler gives reasons, so comparisons ignore it.
  Rule rule = Rule::ExactlyOnce;
  /// Unless the kind says otherwise, the running work.
  WorkId work = kNoWork;
  std::uint32_t subject = 0;
  std::uint32_t line = 0;
  Micros time = 0;
};

/// A rule that had an effect just before event number `at`.
struct Citation {
  std::uint32_t at;
  Rule rule;
  /// The effect is on when some work will run, and shows only then.
  bool is_deferred;
};

/// What only a detailed trace has, beside its extra events.
struct Details {
  struct Promise {
    /// Where it was made, such as "Promise.resolve (line 3)".
    std::string name;
    /// Its value or reason, once it has one.
    std::string outcome = {};
  };
  /// A variable that closures have captured. Each round of a `for (let ...)` has its own.
  struct Binding {
    std::string name;
    /// Each closure that has it: the number of events when it was made, and a label that names it.
    std::vector<std::pair<std::size_t, std::uint32_t>> closures = {};
  };
  /// Holds from event `from` on.
  struct Deadline {
    WorkId work;
    std::size_t from;
    Micros due;
  };
  /// What the running function has closed over: each binding, with its value.
  using Scope = std::vector<std::pair<std::uint32_t, std::string>>;

  std::vector<Promise> promises;
  std::vector<Binding> bindings;
  /// Those that the scheduler has told of.
  std::vector<Deadline> deadlines;
  /// From each of these events on.
  std::vector<std::pair<std::size_t, Scope>> scopes;
};

/// What one run did, as the interpreter saw it.
struct Trace {
  std::vector<Work> works;
  std::vector<Event> events = {};
  std::vector<Citation> citations = {};
  /// One entry per console.log.
  std::vector<std::string> logs;
  std::vector<std::string> labels = {};
  Details details = {};
  /// Of a run that the interpreter had no part in.
  bool has_only_logs = false;

  /// As such a run would have recorded it.
  Trace only_logs() const;
  /// What the program printed, line by line.
  std::vector<std::string> lines() const;
  /// For each of those lines, the index of the event that logged it.
  std::vector<std::size_t> events_of_lines() const;
  /// Enqueued work that neither ran nor was cancelled, and intervals that are still active.
  std::vector<WorkId> unfinished_work() const;
  /// For each work, the one that was running when it was enqueued.
  std::vector<WorkId> causes() const;
  /// Whether the rule had an effect, by event number `before`.
  bool cites(Rule rule, std::size_t before = SIZE_MAX) const;
  /// For example "queueMicrotask (line 3)".
  std::string describe(WorkId work) const;
  std::string describe(const Event& event) const;
  std::string describe_promise(PromiseId promise) const;
};

}  // namespace loopcheck
