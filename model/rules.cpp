#include "model/rules.hpp"

#include <algorithm>
#include <array>

namespace loopcheck {
namespace {

using enum Force;
using enum Level;

constexpr std::array<RuleInfo, kRuleCount> kCatalogue{{
    {Rule::RunToCompletion, "run-to-completion", kEverywhere, Must, Standard,
     "ECMA-262, Jobs and Host Operations to Enqueue Jobs",
     "A callback runs to its end before any other job or task starts."},
    {Rule::ExactlyOnce, "exactly-once", kEverywhere, Must, Standard,
     "ECMA-262, HostEnqueuePromiseJob; HTML, Event loops: Processing model",
     "Work that was scheduled and not cancelled runs once. The loop neither drops it, repeats it, "
     "crashes nor hangs."},
    {Rule::PinnedOrder, "pinned-order", kEverywhere, Must, Documented,
     "loopcheck, Architecture: The pinned policy",
     "Where a rule leaves a choice, loopcheck's own schedulers all take the same one. No other "
     "engine is held to this."},
    {Rule::JobFifo, "job-fifo", kEverywhere, Must, Standard,
     "ECMA-262, HostEnqueuePromiseJob; HTML, Microtask queuing",
     "Promise jobs and queueMicrotask callbacks share one queue and run oldest first."},
    {Rule::ReactionOrder, "reaction-order", kEverywhere, Must, Standard,
     "ECMA-262, TriggerPromiseReactions, PerformPromiseThen",
     "Each reaction costs one job, handler or not, queued in attachment order when the promise is "
     "settled."},
    {Rule::SyncStart, "sync-start", kEverywhere, Must, Standard,
     "ECMA-262, Promise (executor), AsyncBlockStart",
     "An executor, and an async function up to its first await, run inside the call; a throw there "
     "rejects."},
    {Rule::ResolveOnce, "resolve-once", kEverywhere, Must, Standard,
     "ECMA-262, Promise Resolve Functions",
     "Of a pair of resolving functions, only the first call has any effect."},
    {Rule::ResolveThenable, "resolve-thenable", kEverywhere, Must, Standard,
     "ECMA-262, NewPromiseResolveThenableJob",
     "Resolving with a thenable, a native promise included, calls its then from a new job. "
     "Rejecting does not unwrap."},
    {Rule::SelfResolution, "self-resolution", kEverywhere, Must, Standard,
     "ECMA-262, Promise Resolve Functions",
     "A promise resolved with itself is rejected at once with a TypeError."},
    {Rule::AwaitCost, "await-cost", kEverywhere, Must, Standard, "ECMA-262, Await",
     "await resumes after one job for a value or a settled promise, and after two for a thenable "
     "that calls back at once."},
    {Rule::AsyncReturn, "async-return", kEverywhere, Must, Standard, "ECMA-262, AsyncBlockStart",
     "An async function's return is an ordinary resolve, so returning a settled promise adds two "
     "jobs."},
    {Rule::FinallyCost, "finally-cost", kEverywhere, Must, Standard,
     "ECMA-262, Promise.prototype.finally",
     "The outcome passes through two jobs after the finally callback's own; a throw rejects within "
     "that job."},
    {Rule::Combinators, "combinators", kEverywhere, Must, Standard,
     "ECMA-262, PerformPromiseAll, AllSettled, Any and Race",
     "Each input gets one reaction, in order, and the result settles inside the deciding input's "
     "job."},
    {Rule::ForeignPromise, "foreign-promise", kInScripts, Must, Standard,
     "ECMA-262, PromiseResolve, SpeciesConstructor",
     "await and Promise.resolve take a promise as it is only if its constructor is the one they "
     "use. Any other is a thenable, and costs two jobs more."},
    {Rule::AsyncGenerator, "async-generator", kInScripts, Must, Standard,
     "ECMA-262, AsyncGeneratorYield, AsyncGeneratorDrainQueue",
     "An async generator answers its requests in order. It awaits what it yields, what it returns, "
     "and what it is told to return."},
    {Rule::ForAwait, "for-await", kInScripts, Must, Standard,
     "ECMA-262, ForIn/OfBodyEvaluation, AsyncFromSyncIteratorContinuation",
     "for await awaits each step, and the iterator's return on an early exit. A plain iterable "
     "costs one job more each time."},
    {Rule::TopLevelAwait, "top-level-await", kInNode, Must, Standard,
     "ECMA-262, ExecuteAsyncModule",
     "A module's own await costs the same jobs as one in an async function."},
    {Rule::RejectionTracking, "rejection-tracking", kEverywhere, Must, Standard,
     "ECMA-262, HostPromiseRejectionTracker",
     "Any then or await marks a promise as handled; a rejection without one is made known to the "
     "host."},
    {Rule::TickTable, "tick-table", kEverywhere, Must, Standard, "ECMA-262, Promise Jobs",
     "Chains that run side by side advance in rounds of one job each, so every promise expression "
     "settles in a fixed round.",
     "", "It follows from the rules above it, and a failure is blamed on one of those."},
    {Rule::SourceFifo, "source-fifo", kInBrowser | kInCore | kInCpp, Must, Standard,
     "HTML, Event loops: Queuing tasks", "Tasks of one source run in the order they were queued."},
    {Rule::SourceChoice, "source-choice", kInBrowser | kInCore, Free, Standard,
     "HTML, Event loops: Processing model", "Any task source that has work may go next."},
    {Rule::MicrotasksBeforeMacrotasks, "microtasks-before-macrotasks",
     kInBrowser | kInCore | kInCpp, Must, Standard, "HTML, Perform a microtask checkpoint",
     "After each callback that leaves the stack empty, microtasks run until none is left, new ones "
     "included."},
    {Rule::ListenerCheckpoint, "listener-checkpoint", kInBrowser, Must, Standard,
     "HTML, Clean up after running script; Web IDL, Invoking callback functions",
     "Microtasks run between the listeners of an event from the host, but not under dispatchEvent "
     "or click()."},
    {Rule::ListenerSnapshot, "listener-snapshot", kInBrowser, Must, Standard,
     "DOM, Invoke, Inner invoke",
     "A target's listeners are fixed as each phase of an event reaches it: one added then misses "
     "that phase, and one removed does not run.",
     "", "Both schedulers dispatch events through the interpreter."},
    {Rule::TimerPair, "timer-pair", kInBrowser | kInCore, Must, Standard,
     "HTML, Run steps after a timeout",
     "A timer fires before any later-started timer whose delay is at least as long."},
    {Rule::TimerOtherPairs, "timer-other-pairs", kInBrowser | kInCore, Free, Standard,
     "HTML, Run steps after a timeout", "All other pairs of timers may fire in either order."},
    {Rule::DeadlineOrder, "deadline-order", kInCore | kInCpp, Must, Documented,
     "loopcheck, Embedding the loop",
     "loopcheck's own loop runs timers and tasks by deadline, then by start. No other loop is held "
     "to this."},
    {Rule::TimerNotEarly, "timer-not-early", kInEveryLoop | kInCpp, Must, Standard,
     "HTML, Run steps after a timeout; Node.js, Timers", "A timer waits at least its delay."},
    {Rule::TimerNotLate, "timer-not-late", kInEveryLoop, Must, Documented,
     "Node.js, Timers: setTimeout; loopcheck, Checking a runtime: Verdicts",
     "A timer fires as soon as it can. On a virtual or fake clock, no time passes while it is due. "
     "On a real one, it is not far later on every try than another that is on time."},
    {Rule::TaskNotLate, "task-not-late", kInEveryLoop, Must, Standard,
     "HTML, Event loops: Processing model",
     "A loop does not wait for a timer while a task or a job is ready."},
    {Rule::CallbackArguments, "callback-arguments", kInBothHosts, Must, Standard,
     "HTML, Timer initialization steps; Node.js, Timers, process.nextTick",
     "A callback gets the arguments that it was scheduled with, and in a page the window as its "
     "this, each time it runs."},
    {Rule::NestingClamp, "nesting-clamp", kInBrowser, Must, Standard,
     "HTML, Timer initialization steps",
     "From a timer task nested six deep or more, a delay under 4 ms becomes 4 ms. A microtask "
     "starts the count again."},
    {Rule::ClampDepartures, "clamp-departures", kInBrowser, Free, Observed,
     "Measured in Chromium and Firefox",
     "From the fifth nested timer on, a delay under 4 ms may or may not be clamped.",
     "Firefox clamps from the fifth timer, and both browsers let microtasks inherit the level."},
    {Rule::DelayCoercion, "delay-coercion", kInBrowser, Must, Standard,
     "HTML, Timers; Web IDL, ConvertToInt",
     "A delay is truncated and wrapped to a signed 32-bit integer, and a negative one counts as "
     "0."},
    {Rule::IntervalRearm, "interval-rearm", kInBrowser | kInCore | kInCpp, Must, Standard,
     "HTML, Timer initialization steps",
     "An interval starts afresh after its callback and that callback's microtasks, even after a "
     "throw."},
    {Rule::IntervalDepartures, "interval-departures", kInBrowser | kInCore, Free, Observed,
     "Measured in Chromium, Firefox and Node.js",
     "The repeats of an interval are unordered against other timers.",
     "Both browsers arm the repeat before timers that the callback sets, and Node before those "
     "that its microtasks set."},
    {Rule::ClearWins, "clear-wins", kInBrowser | kInCore | kInCpp, Must, Standard,
     "HTML, Timer initialization steps",
     "A cleared timer never runs, even when it is already due."},
    {Rule::PortFifo, "port-fifo", kInBrowser, Must, Standard, "HTML, Message ports",
     "A port delivers one message per task, in posting order, once it has been started."},
    {Rule::CrossPort, "cross-port", kInBrowser, Must, Standard,
     "HTML, Message ports: unshipped port message queue",
     "Messages to different started ports arrive in posting order.",
     "Both browsers interleave the messages of different ports."},
    {Rule::PortClose, "port-close", kInBrowser, Free, Standard, "HTML, Message ports: close()",
     "Messages already queued for a port still arrive after it is closed.",
     "Browsers may drop the messages that were queued before the port was closed."},
    {Rule::MutationCoalesce, "mutation-coalesce", kInBrowser, Must, Standard,
     "DOM, Queue a mutation observer microtask",
     "Mutations share one microtask until it starts, and it calls every observer that has "
     "records."},
    {Rule::MutationObserverOrder, "mutation-observer-order", kInBrowser, Must, Standard,
     "DOM, Notify mutation observers", "Observers are called in the order they first got a record.",
     "Both browsers go by the order the observers were created."},
    {Rule::FrameBatch, "frame-batch", kInBrowser | kInCpp, Must, Standard,
     "HTML, Run the animation frame callbacks",
     "A frame runs the callbacks requested before it began, in order, with one timestamp and no "
     "task between them."},
    {Rule::FrameTiming, "frame-timing", kInBrowser, Free, Standard,
     "HTML, Event loops: Processing model", "A frame may come after any number of tasks, or none."},
    {Rule::IdleFifo, "idle-fifo", kInBrowser, Must, Standard,
     "requestIdleCallback, Invoke idle callbacks",
     "Idle callbacks run in request order, each as its own task, unless cancelled."},
    {Rule::IdleTiming, "idle-timing", kInBrowser, Free, Standard,
     "requestIdleCallback, Start an idle period",
     "Idle callbacks may be put off; one whose timeout has passed may overtake the others."},
    {Rule::TaskPriority, "task-priority", kInBrowser, Must, Standard,
     "Prioritized Task Scheduling, Selecting the next task to run",
     "Of the posted tasks that wait, the one with the highest priority goes first, then the "
     "oldest. What follows a yield goes before the tasks of its priority. An aborted task never "
     "runs."},
    {Rule::LoadOrder, "load-order", kInBrowser, Must, Standard, "HTML, The end",
     "DOMContentLoaded and then load each come once, in a task after the script."},
    {Rule::AbortOrder, "abort-order", kInBothHosts, Must, Standard,
     "DOM, Signal abort, AbortSignal.timeout",
     "A signal fires abort once, inside the call, and before the signals that depend on it. Equal "
     "timeouts abort in the order they were made."},
    {Rule::RejectionReport, "rejection-report", kInBrowser, Must, Standard,
     "HTML, Unhandled promise rejections",
     "A checkpoint ends by queueing one task that reports, in order, the rejections still "
     "unhandled by their turn."},
    {Rule::RejectionReportTiming, "rejection-report-timing", kInBrowser, Free, Standard,
     "HTML, Unhandled promise rejections",
     "The reporting task is unordered against timers and messages."},
    {Rule::ThrowContinues, "throw-continues", kInBrowser, Must, Standard,
     "HTML, Runtime script errors",
     "An uncaught throw ends its own callback and fires error without a task; all other work goes "
     "on."},
    {Rule::ErrorVsMicrotasks, "error-vs-microtasks", kInBrowser, Must, Standard,
     "Web IDL, Invoking callback functions",
     "The microtasks of a callback that throws run before the error event.",
     "Both browsers fire error before the callback's microtasks."},
    {Rule::Phases, "phases", kInNode, Must, Documented,
     "Node.js, The Node.js Event Loop: Phases Overview, poll",
     "Each turn runs I/O callbacks, then immediates, then the timers that are due."},
    {Rule::OpeningTimerPhase, "opening-timer-phase", kInNode, Must, Observed, "libuv, uv_run",
     "A timer that is due when the script ends runs before the first I/O callback or immediate."},
    {Rule::PollBatch, "poll-batch", kInNode, Must, Observed, "libuv, uv__work_done",
     "A request made in an I/O callback completes on a later turn, after the immediates."},
    {Rule::Drain, "drain", kInNode, Must, Documented,
     "Node.js, process.nextTick; lib/internal/process/task_queues.js",
     "After each callback, all ticks run, then all microtasks, and again until both queues are "
     "empty."},
    {Rule::EntryMode, "entry-mode", kInNode, Must, Documented,
     "Node.js, When to use queueMicrotask() vs. process.nextTick()",
     "Ticks go first after a CommonJS script, and microtasks go first after an ES module."},
    {Rule::EntryRace, "entry-race", kInNode, Free, Documented, "Node.js, The event loop",
     "A zero timer and an immediate that are set at the top level may run in either order."},
    {Rule::NodeDelayCoercion, "node-delay-coercion", kInNode, Must, Documented,
     "Node.js, Timers: setTimeout",
     "A delay outside 1 to 2147483647 becomes 1, and fractions are dropped."},
    {Rule::TimerClock, "timer-clock", kInNode, Free, Documented, "Node.js, Timers: setTimeout",
     "Each timer start reads a whole-millisecond clock that may advance at any moment."},
    {Rule::ListFifo, "list-fifo", kInNode, Must, Standard, "HTML, Run steps after a timeout",
     "Timers of the same delay fire in the order they were started."},
    {Rule::NodeTimerPair, "node-timer-pair", kInNode, Must, Standard,
     "HTML, Run steps after a timeout",
     "A timer fires before a later-started one with a longer delay. As in Node, that one may still "
     "follow on from an older timer of its own delay."},
    {Rule::NodeTimerOrder, "node-timer-order", kInNode, Must, Observed,
     "Node.js, lib/internal/timers.js: processTimers",
     "Of the lists of equal delays, the one that expires first goes first."},
    {Rule::TimerPass, "timer-pass", kInNode, Must, Observed,
     "Node.js, lib/internal/timers.js: processTimers",
     "A pass reads the clock once, and runs all that is due in the earliest list before it turns "
     "to the next."},
    {Rule::CrossList, "cross-list", kInNode, Free, Documented, "Node.js, Timers: setTimeout",
     "Timers of different delays need not fire in the order they fall due."},
    {Rule::StaleExpiry, "stale-expiry", kInNode, Must, Observed, "Node.js, lib/timers.js: unenroll",
     "A list keeps its expiry when its head is cleared or refreshed; only clearing a ref'd last "
     "timer deletes it."},
    {Rule::PassMaySkip, "pass-may-skip", kInNode, Free, Observed, "Node.js, src/env.cc: RunTimers",
     "After a pass, timer phases may run nothing although a timer is overdue."},
    {Rule::TimerThenImmediate, "timer-then-immediate", kInNode, Must, Observed,
     "libuv, uv__run_timers",
     "An immediate set in a timer precedes a timer set there, unless the pass ends by starting a "
     "timer (Node 20)."},
    {Rule::NodeIntervalRearm, "node-interval-rearm", kInNode, Must, Observed,
     "Node.js, lib/internal/timers.js: listOnTimeout",
     "An interval counts from just before its callback, and rejoins its list after the callback "
     "and before the drain."},
    {Rule::ImmediateBatch, "immediate-batch", kInNode, Must, Documented,
     "Node.js, Timers: setImmediate",
     "The check phase runs the immediates queued so far, in order; new ones wait a turn."},
    {Rule::NodeClearWins, "node-clear-wins", kInNode, Must, Documented,
     "Node.js, Timers: Cancelling timers",
     "A cleared timer or immediate never runs, even when cleared just before its turn."},
    {Rule::Refresh, "refresh", kInNode, Must, Documented, "Node.js, Timers: timeout.refresh()",
     "refresh() restarts the delay. It revives a timer that has fired, but not one that was "
     "cleared."},
    {Rule::RefreshPlace, "refresh-place", kInNode, Must, Observed,
     "Node.js, lib/internal/timers.js: insert",
     "A refreshed timer goes behind the other timers of its delay."},
    {Rule::RefreshQuirk, "refresh-quirk", kInNode, Must, Observed,
     "Node.js, lib/internal/timers.js: listOnTimeout",
     "A due timer that is refreshed by the drain just before its turn still fires at once."},
    {Rule::Unref, "unref", kInNode, Must, Documented, "Node.js, Timers: timeout.unref()",
     "Unref'd work runs as usual while the loop is alive, but does not keep it alive."},
    {Rule::IoThenImmediate, "io-then-immediate", kInNode, Must, Documented,
     "Node.js, The event loop", "An immediate set in an I/O callback precedes a timer set there."},
    {Rule::IoCompletion, "io-completion", kInNode, Free, Documented,
     "libuv, Thread pool work scheduling",
     "I/O requests may complete in any order, on any later turn."},
    {Rule::ClosePhase, "close-phase", kInNode, Must, Observed, "libuv, uv_run",
     "A port's close event comes after the immediates and before the timers."},
    {Rule::CloseReverse, "close-reverse", kInNode, Must, Observed, "libuv, uv__run_closing_handles",
     "Handles closed in one turn report in reverse order."},
    {Rule::NodeRejectionReport, "node-rejection-report", kInNode, Must, Documented,
     "Node.js, Process: 'unhandledRejection', 'rejectionHandled'; Command-line API: "
     "--unhandled-rejections",
     "A rejection that gets no handler within a turn is reported once, and so is a later handler. "
     "With no listener it is an uncaught exception."},
    {Rule::RejectionsInDrain, "rejections-in-drain", kInNode, Must, Observed,
     "Node.js, lib/internal/process/promises.js",
     "Rejections are reported within the drain, once both queues are empty: late handlers first, "
     "then the unhandled ones."},
    {Rule::ThrowWithHandler, "throw-with-handler", kInNode, Must, Documented,
     "Node.js, Process: 'uncaughtException'",
     "An uncaught throw reaches the uncaughtException listeners before the loop goes on, and no "
     "queued work is lost. Without one the process ends."},
    {Rule::HandlerBeforeJobs, "handler-before-jobs", kInNode, Must, Observed,
     "Node.js, lib/internal/process/execution.js",
     "The listeners run, or the process ends, before any tick or microtask. Only an ES module's "
     "own throw waits for a few jobs."},
    {Rule::BeforeExit, "before-exit", kInNode, Must, Documented, "Node.js, Process: 'beforeExit'",
     "beforeExit comes each time the loop runs out of work, and work that it starts runs. It does "
     "not come after process.exit or an uncaught throw."},
    {Rule::ExitEvent, "exit-event", kInNode, Must, Documented,
     "Node.js, Process: 'exit', process.exit()",
     "exit comes once, with the exit code, and no task or tick runs after it."},
    {Rule::ExitCode, "exit-code", kInNode, Must, Documented, "Node.js, Process: Exit codes",
     "The process ends with exitCode, or 0, once nothing is pending; with 1 after an exception "
     "that nothing handles; with 7 if the handler throws; and with 13 if a module never stops "
     "awaiting.",
     "", "Only a real process has an exit code."},
    {Rule::ThrowPostponesDrain, "throw-postpones-drain", kInNode, Must, Observed,
     "Node.js, lib/internal/timers.js; src/api/callback.cc",
     "After a handled throw, the next callback of the same list, batch or poll runs before the "
     "drain."},
    {Rule::PostponedDrainTiming, "postponed-drain-timing", kInNode, Free, Observed,
     "Measured in Node.js 20 and 26",
     "A drain that a throw put off may or may not come before the next callback of the poll or "
     "check phase."},
    {Rule::NodeListenerList, "node-listener-list", kInNode, Must, Observed,
     "Node.js, lib/internal/event_target.js",
     "Unlike the DOM's, Node's EventTarget ignores capture, and calls a listener added during a "
     "dispatch unless the one that added it was last.",
     "", "Both schedulers dispatch events through the interpreter."},
    {Rule::NodePort, "node-port", kInNode, Must, Standard, "HTML, Message ports",
     "A port delivers one message per task, in posting order. The order across ports is free."},
    {Rule::PortInPoll, "port-in-poll", kInNode, Must, Observed, "Node.js, src/node_messaging.cc",
     "Messages arrive in the poll phase."},
}};

static_assert(std::ranges::all_of(kCatalogue, [](const RuleInfo& info) {
  return &kCatalogue[index_of(info.rule)] == &info;
}));

}  // namespace

std::span<const RuleInfo> rule_catalogue() { return kCatalogue; }

const RuleInfo& info_of(Rule rule) { return kCatalogue[index_of(rule)]; }

std::optional<Rule> rule_named(std::string_view id) {
  const auto* found = std::ranges::find(kCatalogue, id, &RuleInfo::id);
  if (found == kCatalogue.end()) return std::nullopt;
  return found->rule;
}

bool is_the_interpreters(Rule rule) {
  return rule == Rule::SyncStart || rule == Rule::AwaitCost || rule == Rule::AsyncReturn ||
         rule == Rule::FinallyCost || rule == Rule::Combinators || rule == Rule::ForeignPromise ||
         rule == Rule::CallbackArguments ||
         (rule >= Rule::AsyncGenerator && rule <= Rule::TopLevelAwait);
}

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 3> kNames{"standard", "documented", "observed"};
  return kNames[static_cast<std::size_t>(level)];
}

std::string_view name_of(Force force) { return force == Must ? "must" : "free"; }

}  // namespace loopcheck
