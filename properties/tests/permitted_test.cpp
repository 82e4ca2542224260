#include "properties/oracles/permitted.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "model/syntax/parse.hpp"
#include "properties/campaign/compare.hpp"
#include "properties/kit/generators.hpp"
#include "reference/reference.hpp"

namespace loopcheck {
namespace {

const SearchOptions kLenient{.limits = kSmallLimits, .budget = 1'000'000};
const SearchOptions kStrict{.strict = true, .limits = kSmallLimits, .budget = 1'000'000};
const std::string kPrelude =
    "const say = (text) => () => console.log(text);"
    "const spin = (ms) => { const end = Date.now() + ms; while (Date.now() < end); };";

/// Each output as one string.
std::set<std::string> orders_of(const std::string& source, Profile profile,
                                const SearchOptions& options = kLenient,
                                Entry entry = Entry::Script) {
  const Program program = parse(kPrelude + source);
  const Orders found = list_orders(compile(program, entry), profile, options);
  EXPECT_EQ(found.why_incomplete, "");
  std::set<std::string> outputs;
  for (const Order& order : found.orders) {
    std::string output;
    for (const std::string& line : order.lines) output += line;
    outputs.insert(output);
  }
  return outputs;
}

/// "pass", "inconclusive", or the rule. Each letter of the log is a line.
std::string verdict_on(const std::string& source, std::string_view letters, Profile profile,
                       const SearchOptions& options = kLenient) {
  const Program program = parse(kPrelude + source);
  Lines log;
  for (const char letter : letters) log.emplace_back(1, letter);
  const Judgement judgement = judge(compile(program, Entry::Script), profile, log, options);
  if (judgement.verdict == Verdict::Fail) return std::string(name_of(judgement.rule));
  return judgement.verdict == Verdict::Pass ? "pass" : "inconclusive";
}

using Outputs = std::set<std::string>;

TEST(NodeOrders, AZeroTimerRacesAnImmediateOnlyAtTheTop) {
  const std::string both = "setTimeout(say('t'), 0); setImmediate(say('i'));";
  EXPECT_EQ(orders_of(both, Profile::Node, kStrict), (Outputs{"ti", "it"}));
  EXPECT_EQ(orders_of(both + "spin(5);", Profile::Node, kStrict), (Outputs{"ti"}));
  EXPECT_EQ(orders_of(both + "spin(5);", Profile::Node, kStrict, Entry::Module),
            (Outputs{"ti", "it"}));
  EXPECT_EQ(orders_of("setTimeout(() => {" + both + "spin(5); });", Profile::Node, kStrict),
            (Outputs{"it"}));
  // The one place where the guide promises it.
  EXPECT_EQ(orders_of("require('fs').stat('.', () => {" + both + "spin(5); });", Profile::Node),
            (Outputs{"it"}));
}

TEST(NodeOrders, TheClockMayAdvanceBetweenAnyTwoStatements) {
  EXPECT_EQ(orders_of("setTimeout(say('a'), 2); setTimeout(say('b'), 1);", Profile::Node),
            (Outputs{"ab", "ba"}));
  EXPECT_EQ(orders_of("setTimeout(say('a'), 1); setTimeout(say('b'), 2);", Profile::Node),
            (Outputs{"ab"}));
}

TEST(NodeOrders, MeasuredStartsBoundTheClock) {
  SearchOptions measured = kStrict;
  measured.timer_starts = {{10.0, 10.1}, {10.1, 10.2}};
  EXPECT_EQ(verdict_on("setTimeout(say('a'), 50); setTimeout(say('b'), 1);", "ab", Profile::Node,
                       kStrict),
            "pass");
  EXPECT_EQ(verdict_on("setTimeout(say('a'), 50); setTimeout(say('b'), 1);", "ab", Profile::Node,
                       measured),
            "node-timer-order");
}

TEST(NodeOrders, AnEngineThatGoesByDeadlineMayHaveAFinerClock) {
  // `i` comes before `t`, so less than a millisecond passes between the starts of `x` and `y`.
  const std::string source =
      "setTimeout(say('t'), 1); setTimeout(() => setImmediate(say('x')), 5);"
      "setImmediate(() => { setTimeout(say('y'), 5); setImmediate(say('i')); });";
  EXPECT_EQ(verdict_on(source, "itxy", Profile::Node), "pass");
  EXPECT_EQ(verdict_on(source, "itxy", Profile::Node, kStrict), "timer-pass");
}

TEST(NodeOrders, OnlyNodesSourceHasAPassRunEveryDueTimer) {
  const std::string source =
      "setTimeout(() => setImmediate(say('i'))); setTimeout(say('t')); spin(9);";
  EXPECT_EQ(orders_of(source, Profile::Node), (Outputs{"ti", "it"}));
  EXPECT_EQ(orders_of(source, Profile::Node, kStrict), (Outputs{"ti"}));
}

TEST(NodeOrders, ManyEqualTimersHaveOneOrderAndAShortSearch) {
  EXPECT_EQ(
      orders_of("for (const name of 'abcdefghijklmnop') setTimeout(say(name), 5);", Profile::Node),
      (Outputs{"abcdefghijklmnop"}));
}

TEST(NodeOrders, OnlyStrictCheckingHoldsAnEngineToNodesSource) {
  const std::string closes =
      "for (const name of 'ab') { const { port1 } = new MessageChannel(); port1.on('close', "
      "say(name)); port1.close(); }";
  EXPECT_EQ(verdict_on(closes, "ab", Profile::Node), "pass");
  EXPECT_EQ(verdict_on(closes, "ab", Profile::Node, kStrict), "close-reverse");
}

struct LogCase {
  std::string rule;
  std::string source;
  std::string log;
};

const std::string kPort = "const { port1, port2 } = new MessageChannel();";

// Where Bun or Deno prints the log, a case in corpus/engines says so.
TEST(NodeOrders, WhatNothingPromisesFailsOnlyWhenStrict) {
  for (const auto& [rule, source, log] : std::vector<LogCase>{
           {"close-phase",
            kPort + "port1.on('close', say('c')); setTimeout(() => { port1.close(); "
                    "setImmediate(say('i')); });",
            "ci"},
           {"rejections-in-drain",
            "process.on('unhandledRejection', say('u')); setTimeout(() => Promise.reject()); "
            "setTimeout(say('t'));",
            "tu"},
           {"opening-timer-phase",
            "require('fs').stat('.', say('r')); setTimeout(say('t')); spin(20);", "rt"},
           {"poll-batch",
            "const fs = require('fs'); fs.stat('.', () => { setImmediate(say('i')); fs.stat('.', "
            "say('r')); });",
            "ri"},
           {"handler-before-jobs",
            "process.on('uncaughtException', say('h')); queueMicrotask(say('m')); throw 1;", "mh"},
           {"node-timer-order",
            "setTimeout(say('a'), 9); setTimeout(say('b'), 1); setTimeout(say('c'), 5); spin(20); "
            "setTimeout(say('d'), 2);",
            "bdac"},
           {"timer-then-immediate",
            "setTimeout(() => { setTimeout(say('t')); setImmediate(say('i')); });", "ti"},
           {"refresh-place",
            "const a = setTimeout(say('a'), 9); setTimeout(say('b'), 9); a.refresh();", "ab"},
           {"port-in-poll",
            kPort + "port1.once('message', say('m')); setImmediate(() => port2.postMessage(0)); "
                    "setImmediate(say('i'));",
            "mi"}}) {
    EXPECT_EQ(verdict_on(source, log, Profile::Node), "pass") << rule;
    EXPECT_EQ(verdict_on(source, log, Profile::Node, kStrict), rule);
  }
}

TEST(NodeOrders, WhatIsPromisedAlwaysFails) {
  const std::string listens = "process.on('unhandledRejection', say('u'));";
  for (const auto& [rule, source, log] : std::vector<LogCase>{
           {"node-timer-pair", "setTimeout(say('a'), 1); setTimeout(say('b'), 2);", "ba"},
           {"list-fifo",
            "setImmediate(say('i')); setTimeout(say('a'), 2); setTimeout(say('b'), 2);", "bia"},
           {"immediate-batch",
            "setImmediate(() => { setTimeout(say('t')); spin(9); setImmediate(say('i')); });",
            "it"},
           {"io-then-immediate",
            "require('fs').stat('.', () => { setTimeout(say('t')); setImmediate(say('i')); });",
            "ti"},
           {"node-rejection-report", listens + "Promise.reject();", ""},
           {"node-rejection-report",
            listens + "Promise.reject(); setImmediate(() => setImmediate(() => setImmediate(() => "
                      "setImmediate(say('i')))));",
            "iu"},
           {"throw-with-handler",
            "process.on('uncaughtException', say('h')); setImmediate(say('i')); throw 1;", "ih"},
           {"throw-with-handler", "setImmediate(say('i')); throw 1;", "i"},
           {"exactly-once", kPort + "port1.on('close', say('c')); port1.close();", ""},
           {"node-port",
            kPort + "port1.onmessage = (e) => console.log(e.data); port2.postMessage('a'); "
                    "port2.postMessage('b');",
            "ba"},
           {"unref", "setTimeout(say('t'), 5).unref();", "t"}}) {
    EXPECT_EQ(verdict_on(source, log, Profile::Node), rule) << source;
    EXPECT_EQ(verdict_on(source, log, Profile::Node, kStrict), rule) << source;
  }
}

TEST(NodeOrders, OtherRuntimesMayDispatchInTheirOwnWay) {
  const std::string source =
      "const target = new EventTarget(); const add = () => target.addEventListener('x', say('l'));"
      "target.addEventListener('x', add, { capture: true });"
      "target.dispatchEvent(new Event('x')); target.dispatchEvent(new Event('x'));";
  // As Node, Bun and Deno print it.
  EXPECT_EQ(orders_of(source, Profile::Node), (Outputs{"ll", "lll", "l"}));
  EXPECT_EQ(orders_of(source, Profile::Node, kStrict), (Outputs{"ll"}));
}

TEST(BrowserOrders, SourcesInterleaveAndEachKeepsItsOrder) {
  EXPECT_EQ(
      orders_of("onmessage = say('m'); postMessage(0); setTimeout(say('a')); setTimeout(say('b'));",
                Profile::Browser),
      (Outputs{"mab", "amb", "abm"}));
  EXPECT_EQ(orders_of("requestAnimationFrame(say('f')); requestAnimationFrame(say('g')); "
                      "requestIdleCallback(say('i'));",
                      Profile::Browser),
            (Outputs{"fgi", "ifg"}));
}

TEST(BrowserOrders, WaiversHoldOnlyWithoutStrict) {
  const std::string throws =
      "onerror = say('e'); setTimeout(() => { queueMicrotask(say('m')); throw 1; });";
  EXPECT_EQ(orders_of(throws, Profile::Browser), (Outputs{"me", "em"}));
  EXPECT_EQ(verdict_on(throws, "em", Profile::Browser, kStrict), "error-vs-microtasks");
}

SearchOptions waiving(std::initializer_list<Rule> rules) {
  SearchOptions options = kLenient;
  for (const Rule rule : rules) options.waivers.rules.set(index_of(rule));
  return options;
}

// Promises/A+ 2.2.6 orders the reactions to one promise, and no others.
TEST(Waivers, FreeJobsKeepTheOrderOfOnePromise) {
  const std::string source =
      "const p = Promise.resolve(); p.then(say('a')); p.then(say('b')); queueMicrotask(say('m'));";
  for (const Profile profile : {Profile::Ecmascript, Profile::Browser, Profile::Node}) {
    EXPECT_EQ(orders_of(source, profile, waiving({Rule::JobFifo})), (Outputs{"abm", "amb", "mab"}));
    EXPECT_EQ(orders_of(source, profile, waiving({Rule::JobFifo, Rule::ReactionOrder})).size(), 6U);
  }
}

TEST(Waivers, OneConstructsJobsMoveAmongTheOthers) {
  EXPECT_EQ(orders_of("queueMicrotask(say('a')); (async () => { await 0; say('w')(); })();"
                      "queueMicrotask(say('b'));",
                      Profile::Node, waiving({Rule::AwaitCost})),
            (Outputs{"wab", "awb", "abw"}));
}

// Promises/A+ 2.3.2 and 2.3.3.3 put no job before an adoption, and note 3.6 is on circles.
TEST(Waivers, AnAdoptionTakesAnyNumberOfJobs) {
  const auto orders = [](const std::string& source) {
    return orders_of(source, Profile::Node, waiving({Rule::ResolveThenable}));
  };
  EXPECT_EQ(orders("new Promise((ok) => ok({ then: say('t') })); say('s')();"),
            (Outputs{"ts", "st"}));
  EXPECT_EQ(orders("new Promise((ok) => { ok(Promise.resolve()); ok(1); }).then(say('p'));"
                   "queueMicrotask(say('m'));"),
            (Outputs{"pm", "mp"}));
  const std::string pair =
      "let a, b; const p = new Promise((ok) => a = ok), q = new Promise((ok) => b = ok);"
      "p.catch(() => {}); q.catch(say('r'));";
  EXPECT_EQ(orders(pair + "a(q); b(p);"), (Outputs{"", "r"}));
  EXPECT_EQ(orders(pair + "b(q);"), (Outputs{"r"}));
}

TEST(Waivers, JobsMayWaitForLaterTasks) {
  const std::string source = "setTimeout(say('t')); Promise.resolve().then(say('m'));";
  for (const Profile profile : {Profile::Core, Profile::Browser}) {
    EXPECT_EQ(orders_of(source, profile, waiving({Rule::MicrotasksBeforeMacrotasks})),
              (Outputs{"mt", "tm"}));
  }
  const SearchOptions late = waiving({Rule::Drain, Rule::JobFifo});
  EXPECT_EQ(orders_of(source, Profile::Node, late), (Outputs{"mt", "tm"}));
  EXPECT_EQ(orders_of("process.nextTick(say('n')); queueMicrotask(say('m'));", Profile::Node, late),
            (Outputs{"nm", "mn"}));
  // What Node does if the job is an immediate, ahead of the first.
  const std::string jobs_immediate =
      "queueMicrotask(() => { say('j')(); setImmediate(say('b')); });"
      "setImmediate(() => { say('a')(); setTimeout(say('t')); });";
  EXPECT_NE(verdict_on(jobs_immediate, "jatb", Profile::Node), "pass");
  EXPECT_EQ(verdict_on(jobs_immediate, "jatb", Profile::Node, late), "pass");
}

TEST(Waivers, ASynchronousClockPutsOffOnlyTheJobsOfItsOwnCallbacks) {
  SearchOptions options = kLenient;
  options.waivers.make_synchronous(Source::Timer);
  for (const Profile profile : {Profile::Browser, Profile::Node}) {
    EXPECT_EQ(orders_of("queueMicrotask(say('s')); setTimeout(() => queueMicrotask(say('m')));"
                        "setTimeout(say('t'));",
                        profile, options),
              (Outputs{"smt", "stm"}));
  }
}

TEST(Waivers, AnObserversJobIsFreeLikeAnyOther) {
  EXPECT_EQ(orders_of("const div = document.createElement('div');"
                      "new MutationObserver(say('o')).observe(div, { attributes: true });"
                      "div.setAttribute('a', 1); queueMicrotask(say('m'));",
                      Profile::Browser, waiving({Rule::JobFifo})),
            (Outputs{"om", "mo"}));
}

TEST(Judging, NamesTheRule) {
  EXPECT_EQ(verdict_on("setTimeout(say('t')); queueMicrotask(say('m'));", "tm", Profile::Browser),
            "microtasks-before-macrotasks");
  EXPECT_EQ(
      verdict_on("queueMicrotask(say('a')); queueMicrotask(say('b'));", "ba", Profile::Ecmascript),
      "job-fifo");
  EXPECT_EQ(verdict_on("queueMicrotask(say('m')); say('s')();", "ms", Profile::Ecmascript),
            "run-to-completion");
  EXPECT_EQ(
      verdict_on("queueMicrotask(say('m')); process.nextTick(say('t'));", "mt", Profile::Node),
      "drain");
  EXPECT_EQ(verdict_on("setTimeout(say('a'), 5); setTimeout(say('b'), 5);", "ba", Profile::Node),
            "list-fifo");
  EXPECT_EQ(verdict_on("setTimeout(say('a'), 5); setTimeout(say('b'), 9);", "ba", Profile::Browser),
            "timer-pair");
  EXPECT_EQ(verdict_on("clearTimeout(setTimeout(say('a')));", "a", Profile::Browser), "clear-wins");
  EXPECT_EQ(verdict_on("setTimeout(say('a'));", "", Profile::Browser), "exactly-once");
}

TEST(Judging, IsInconclusiveWhereItCannotKnow) {
  EXPECT_EQ(
      verdict_on("const start = Date.now(); setTimeout(() => console.log(Date.now() - start), 5);",
                 "7", Profile::Node),
      "inconclusive");
  EXPECT_EQ(verdict_on("for (let i = 0; i < 12; i++) fetch('');", "x", Profile::Browser),
            "inconclusive");
}

rc::Gen<TestCase> small_cases() {
  GeneratorOptions options{.size = 4};
  options.features.remove({Feature::Bursts, Feature::Relays});
  return test_cases(options);
}

RC_GTEST_PROP(Search, AlwaysPermitsThePinnedOrder, (bool strict)) {
  const TestCase test = *test_cases({.size = 12});
  const Executable executable = compile(test.program, test.entry);
  const Lines pinned =
      run_program(executable, test.profile, reference::make_pinned_scheduler).trace.lines();
  const Verdict verdict =
      judge(executable, test.profile, pinned, strict ? kStrict : kLenient).verdict;
  RC_PRE(verdict != Verdict::Inconclusive);
  RC_ASSERT(verdict == Verdict::Pass);
}

/// Every log that a swap of neighbours, a loss or a repeat makes of this one.
std::vector<Lines> near_misses(const Lines& lines) {
  std::vector<Lines> logs;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    logs.insert(logs.end(), 3, lines);
    const auto log = logs.end() - 3;
    std::swap(log[0][at], log[0][(at + 1) % lines.size()]);
    log[1].erase(log[1].begin() + static_cast<std::ptrdiff_t>(at));
    log[2].insert(log[2].begin() + static_cast<std::ptrdiff_t>(at), lines[at]);
  }
  return logs;
}

RC_GTEST_PROP(Search, AcceptsExactlyWhatItLists, ()) {
  const TestCase test = *small_cases();
  const Executable executable = compile(test.program, test.entry);
  SearchOptions brief = kLenient;
  brief.budget = 30'000;
  const Orders found = list_orders(executable, test.profile, brief);
  RC_PRE(found.why_incomplete.empty());
  std::set<Lines> listed;
  for (const Order& order : found.orders) listed.insert(order.lines);
  std::vector<Lines> logs = near_misses(*rc::gen::elementOf(listed));
  logs.insert(logs.end(), listed.begin(), listed.end());
  for (const Lines& log : logs) {
    RC_ASSERT(judge(executable, test.profile, log, kLenient).verdict ==
              (listed.contains(log) ? Verdict::Pass : Verdict::Fail));
  }
}

RC_GTEST_PROP(Search, NeverBlamesAFreeRuleOrByDefaultAHabit, (bool strict)) {
  const TestCase test = *small_cases();
  const Executable executable = compile(test.program, test.entry);
  SearchOptions brief = strict ? kStrict : kLenient;
  brief.budget = 30'000;
  for (const Lines& log : near_misses(pinned_run(test).trace.lines())) {
    const Judgement judgement = judge(executable, test.profile, log, brief);
    if (judgement.verdict != Verdict::Fail) continue;
    RC_ASSERT(info_of(judgement.rule).profiles.has(test.profile));
    RC_ASSERT(is_promised(judgement.rule) || (strict && is_habit(judgement.rule)));
  }
}

// Otherwise an engine that differs from Node in one habit could be accused of what Node does too.
RC_GTEST_PROP(Search, TheLenientSchedulerAloneCoversNodesOrders, ()) {
  GeneratorOptions options{.profile = Profile::Node, .size = 5};
  options.features.remove({Feature::Bursts, Feature::Relays});
  const TestCase test = *test_cases(options);
  const Executable executable = compile(test.program, test.entry);
  SearchOptions brief = kStrict;
  brief.budget = 100'000;
  const Orders found = list_orders(executable, test.profile, brief);
  const EngineLog log((*rc::gen::elementOf(found.orders)).lines);
  reference::Explorer explorer(executable, test.profile, kLenient);
  for (;;) {
    LogMatcher matcher(log, false);
    const auto run =
        explorer.next({.on_log = [&](const Logged& line) { return matcher.follow(line); }});
    RC_PRE(run || explorer.is_complete());
    RC_ASSERT(run.has_value());
    if (run->ran_to_its_end() && matcher.is_at_end()) return;
  }
}

RC_GTEST_PROP(Search, RejectsAnyChangeToAProgramWithOneOrder, ()) {
  using enum Feature;
  const TestCase test =
      *test_cases({.profile = Profile::Node,
                   .features = {Microtasks, Promises, Async, Thenables, Finally, Ticks, Immediates},
                   .size = 6});
  const Executable executable = compile(test.program, test.entry);
  const Orders found = list_orders(executable, test.profile, kLenient);
  RC_ASSERT(found.why_incomplete.empty() && found.orders.size() == 1U);
  Lines lines = found.orders[0].lines;
  std::vector<Lines> logs = near_misses(lines);
  std::swap(lines[*rc::gen::inRange<std::size_t>(0, lines.size())], lines.back());
  logs.push_back(lines);
  for (const Lines& log : logs) {
    if (log != found.orders[0].lines)
      RC_ASSERT(judge(executable, test.profile, log, kLenient).verdict == Verdict::Fail);
  }
}

}  // namespace
}  // namespace loopcheck
