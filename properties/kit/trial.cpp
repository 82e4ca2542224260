#include "properties/kit/trial.hpp"

#include <algorithm>
#include <thread>

#include "reference/reference.hpp"

namespace loopcheck::kit {
namespace {

constexpr Micros kLongestRealRun = 500 * kMicrosPerMilli;
/// Past this, a program runs from one start only, since each run takes that long.
constexpr Micros kShortRealRun = 3 * kMicrosPerMilli;

Run reference_run(const Executable& executable, Profile language) {
  return run_program(executable, language, reference::make_pinned_scheduler,
                     {.limits = kSmallLimits});
}

/// A cleared timer counts, since a loop may still wait for it.
Micros duration_of(const Trace& trace) {
  Micros longest = trace.events.back().time;
  for (const Work& work : trace.works) {
    if (work.source == Source::Timer)
      longest = std::max(longest, coerced_delay(work.delay, Profile::Browser) * kMicrosPerMilli);
    if (work.delay > INT32_MAX) return INT64_MAX;
  }
  return longest;
}

Trial run_once(const CheckedLoop& loop, const Executable& executable, Profile language, Start start,
               const TrialOptions& options) {
  Evidence evidence;
  const BridgeOptions bridge{
      loop.subject,       loop.terms, language, start, loop.contract.longest_delay.count(),
      options.on_progress};
  Trial trial{.start = start,
              .run = run_program(executable, language,
                                 [&](Host& host, Profile /*profile*/) {
                                   return std::make_unique<Bridge>(host, bridge, evidence);
                                 },
                                 {.limits = options.limits, .detailed = options.detailed}),
              .adoption_jobs = std::move(evidence.adoption_jobs)};
  const Run& run = trial.run;
  const bool finished = run.ending == Ending::Finished;
  trial.violations = check_terms({run.trace, language, finished, trial.adoption_jobs}, loop.terms);
  if (evidence.fault) {
    evidence.fault->at = run.trace.events.size();
    trial.violations.push_back(std::move(*evidence.fault));
  }
  if (!trial.violations.empty()) {
    trial.verdict = Verdict::Fail;
  } else if (finished) {
    trial.verdict = Verdict::Pass;
  } else {
    trial.why_inconclusive = evidence.lacks.empty() ? run.message.substr(0, run.message.find('\n'))
                                                    : "the program needs " + evidence.lacks;
  }
  return trial;
}

bool machine_is_punctual() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(1ms);
  return std::chrono::steady_clock::now() - start < 25ms;
}

Trial run_until_certain(const CheckedLoop& loop, const Executable& executable, Profile language,
                        Start start, const TrialOptions& options) {
  constexpr int kTries = 4;
  for (int tries = 1;; ++tries) {
    Trial trial = run_once(loop, executable, language, start, options);
    if (loop.terms.has_virtual_time || !options.confirms || trial.verdict != Verdict::Fail ||
        !is_about_delay(trial.violations[0].rule))
      return trial;
    if (!machine_is_punctual()) return {.why_inconclusive = "the machine is too busy to time it"};
    if (tries == kTries) return trial;
  }
}

}  // namespace

bool is_about_delay(Rule rule) {
  return rule == Rule::TimerNotLate || rule == Rule::TaskNotLate || rule == Rule::ImmediateBatch;
}

Trial try_on(const CheckedLoop& loop, const TestCase& test, const TrialOptions& options) {
  if (test.profile == Profile::Cpp) return {.why_inconclusive = "the cpp profile is for our loop"};
  const Executable executable = compile(test.program, test.entry);
  bool tries_both = !options.start && !loop.contract.starts_in_a_callback;
  if (!loop.terms.has_virtual_time) {
    const Run pinned = reference_run(executable, test.profile);
    if (!pinned.ran_to_its_end() || duration_of(pinned.trace) > kLongestRealRun)
      return {.why_inconclusive = "the program would take too long on a real clock"};
    tries_both &= options.tries_long_programs_twice || duration_of(pinned.trace) < kShortRealRun;
  }
  const Start start = loop.contract.starts_in_a_callback
                          ? Start::InACallback
                          : options.start.value_or(Start::InACallback);
  Trial trial = run_until_certain(loop, executable, test.profile, start, options);
  if (trial.verdict != Verdict::Pass || !tries_both) return trial;
  return run_until_certain(loop, executable, test.profile, Start::BeforeRun, options);
}

}  // namespace loopcheck::kit
