#include "properties/kit/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "properties/campaign/saving.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/programs/shrink.hpp"

namespace loopcheck::kit {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr Seconds kShrinkingTime = 10s;

/// The patience starts again with each callback, so a long program has not hung.
Supervision supervision_of(const CheckedLoop& loop, const Isolation& isolation) {
  const Seconds patience = isolation.timeout.value_or(2s);
  return {.patience = patience,
          .interrupted = isolation.interrupted,
          .is_quiet = isolation.is_quiet,
          .longest_wait = patience + 500ms + loop.contract.precision};
}

Result judged(const CheckedLoop& loop, const TestCase& test, const Trial& trial, bool in_full,
              const Isolation& isolation) {
  if (trial.verdict == Verdict::Fail || !isolation.has_own_failure())
    return result_of(loop, test, trial, in_full);
  return {.verdict = Verdict::Fail, .explanation = "an assertion in the adapter failed"};
}

Result try_with(const CheckedLoop& loop, const TestCase& test, const Isolation& isolation,
                const Supervision& supervision, bool in_full) {
  TrialOptions options{.confirms = in_full};
  if (!isolation.forks) return result_of(loop, test, try_on(loop, test, options), in_full);
  const std::optional<Workers::News> news =
      Workers(1, supervision, [&](Workers::Link& link) {
        options.on_progress = [&] { link.keep_going(); };
        link.send(judged(loop, test, try_on(loop, test, options), in_full, isolation).bytes());
      }).next();
  if (news && !news->breakdown) return Result::from(news->text);
  if (!news && supervision.is_interrupted()) return {.explanation = "interrupted"};
  return result_of(loop, test, news ? *news->breakdown : Breakdown());
}

/// On a real clock, a loop that is far too late cannot be told from one that hangs.
bool stalls(const CheckedLoop& loop, const Result& result) {
  return result.breakdown ? result.breakdown->is_hang
                          : !loop.terms.has_virtual_time && is_about_delay(result.symptom);
}

bool is_same_failure(const CheckedLoop& loop, const Result& first, const Result& second) {
  if (second.verdict != Verdict::Fail) return false;
  if (first.breakdown || second.breakdown)
    return first.breakdown == second.breakdown || (stalls(loop, first) && stalls(loop, second));
  return is_same_kind(first.symptom, second.symptom);
}

/// The programs of a plan, by index.
class Programs {
 public:
  Programs(const CheckedLoop& loop, const Plan& plan) : seed_(plan.seed) {
    for (const Area area : plan.areas) {
      generators_.push_back(loop.generator_for(area));
      std::ranges::move(loop.fixed_programs_of(area), std::back_inserter(fixed_));
    }
    count = plan.programs ? fixed_.size() + *plan.programs : UINT64_MAX;
    pairs_ = std::min<std::uint64_t>(fixed_.size(), plan.programs.value_or(UINT64_MAX));
  }

  /// Null for a random program.
  const FixedProgram* fixed_at(std::uint64_t index) const {
    if (index < 2 * pairs_) return index % 2 == 0 ? &fixed_[index / 2] : nullptr;
    return index - pairs_ < fixed_.size() ? &fixed_[index - pairs_] : nullptr;
  }
  TestCase at(std::uint64_t index) const {
    if (const FixedProgram* fixed = fixed_at(index)) return fixed->test();
    return generate(seed_, index, generators_[index / 2 % generators_.size()]);
  }
  /// A fixed program runs from each start.
  std::optional<Start> start_at(std::uint64_t index) const {
    if (fixed_at(index) != nullptr) return std::nullopt;
    return index / 2 % 3 == 0 ? Start::BeforeRun : Start::InACallback;
  }

  std::uint64_t count;

 private:
  std::uint64_t seed_;
  std::uint64_t pairs_;
  std::vector<GeneratorOptions> generators_;
  std::vector<FixedProgram> fixed_;
};

struct Counts {
  std::atomic<std::uint64_t> next;
  std::atomic<std::uint64_t> programs;
  std::atomic<std::uint64_t> callbacks;
  std::atomic<std::uint64_t> discarded;
  std::atomic<unsigned> workers_done;
};

constexpr std::uint64_t kAfterTheLast = UINT64_MAX;

std::string_view as_bytes(const std::uint64_t& index) {
  return {reinterpret_cast<const char*>(&index), sizeof index};
}

}  // namespace

bool Isolation::is_possible() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")) == 1;
}

Result try_apart(const CheckedLoop& loop, const TestCase& test, const Isolation& isolation) {
  return try_with(loop, test, isolation, supervision_of(loop, isolation), true);
}

Failure shrink_failure(const CheckedLoop& loop, Failure failure, const Isolation& isolation) {
  Supervision quiet = supervision_of(loop, isolation);
  quiet.is_quiet = true;
  const Run original = pinned_run(failure.test);
  const auto deadline = std::chrono::steady_clock::now() + kShrinkingTime;
  std::atomic<bool> stop = false;
  // Each step that still hangs takes all of its patience, so only the result gets the full one.
  for (const bool is_hasty : {true, false}) {
    const auto still_fails = [&](const TestCase& smaller) {
      stop = quiet.is_interrupted() || std::chrono::steady_clock::now() > deadline;
      const Run pinned = pinned_run(smaller);
      Supervision supervision = quiet;
      if (is_hasty && stalls(loop, failure.result)) {
        const Micros waits = loop.terms.has_virtual_time ? 0 : pinned.trace.events.back().time;
        supervision.patience = 40ms;
        supervision.longest_wait =
            80ms + std::chrono::microseconds(waits) + loop.contract.precision;
      }
      return is_as_clean(pinned, original) &&
             is_same_failure(loop, failure.result,
                             try_with(loop, smaller, isolation, supervision, !is_hasty));
    };
    TestCase smallest = shrink(failure.test, still_fails, &stop);
    Result result = try_with(loop, smallest, isolation, quiet, true);
    if (result.verdict == Verdict::Fail) return {std::move(smallest), std::move(result)};
  }
  failure.result.details += "It did not fail again, so the program is not shrunk.\n";
  return failure;
}

std::optional<std::filesystem::path> save_failure(const Failure& failure,
                                                  const std::filesystem::path& folder) {
  return save_case(folder, failure.test, failure.result.rule,
                   "Shrunk from a program on which a C++ loop broke this rule.");
}

std::string Survey::why_inconclusive() const {
  if (discarded * 4 > programs) {
    return fmt::format("{} of {} programs were discarded, the last because {}", discarded, programs,
                       why_discarded);
  }
  return callbacks == 0 ? "no callback ran" : "";
}

Survey survey(const CheckedLoop& loop, const Plan& plan, const Isolation& isolation) {
  const Programs programs(loop, plan);
  const auto counts = std::static_pointer_cast<Counts>(map_shared_memory(sizeof(Counts)));
  const auto deadline = std::chrono::steady_clock::now() + plan.duration;
  Survey outcome;

  // A message is the index of a program that did not pass, and its result.
  const auto hear = [&](const Workers::News& news) {
    std::uint64_t index = 0;
    std::memcpy(&index, news.text.data(), std::min(news.text.size(), sizeof index));
    TestCase test = programs.at(index == kAfterTheLast ? 0 : index);
    Result result = news.breakdown ? result_of(loop, test, *news.breakdown)
                                   : Result::from(std::string_view(news.text).substr(sizeof index));
    if (index == kAfterTheLast) result.explanation += " after its last program, as on a leak";
    if (result.verdict == Verdict::Fail) {
      outcome.failure = {reparsed(test).value_or(test), std::move(result)};
    } else {
      outcome.why_discarded = result.explanation;
    }
  };
  const auto work = [&](Workers::Link* link) {
    TrialOptions options{.tries_long_programs_twice = false};
    if (link != nullptr) options.on_progress = [&] { link->keep_going(); };
    for (std::uint64_t index = counts->next++; index < programs.count; index = counts->next++) {
      if (index > 0 && !plan.programs && std::chrono::steady_clock::now() > deadline) break;
      if (link != nullptr) link->begin_step(as_bytes(index));
      const TestCase test = programs.at(index);
      options.start = programs.start_at(index);
      const Trial trial = try_on(loop, test, options);
      const Result result = link != nullptr ? judged(loop, test, trial, true, isolation)
                                            : result_of(loop, test, trial, true);
      ++counts->programs;
      counts->callbacks += trial.run.callbacks;
      if (result.verdict == Verdict::Pass) continue;
      if (result.verdict == Verdict::Inconclusive) ++counts->discarded;
      const std::string message = std::string(as_bytes(index)) + result.bytes();
      link != nullptr ? link->send(message) : hear({message});
      if (result.verdict == Verdict::Fail) return;
    }
    if (link != nullptr) link->begin_step(as_bytes(kAfterTheLast));
    ++counts->workers_done;
  };

  if (isolation.forks) {
    Workers workers(plan.jobs, supervision_of(loop, isolation),
                    [&](Workers::Link& link) { work(&link); });
    for (std::optional<Workers::News> news; !outcome.failure && (news = workers.next());)
      hear(*news);
    // A loop that calls exit(0) would otherwise pass.
    if (!outcome.failure && counts->workers_done < plan.jobs &&
        !supervision_of(loop, isolation).is_interrupted())
      hear({std::string(as_bytes(counts->next - 1)), Breakdown()});
  } else {
    work(nullptr);
  }
  outcome.programs = counts->programs;
  outcome.callbacks = counts->callbacks;
  outcome.discarded = counts->discarded;
  if (outcome.failure) outcome.failure = shrink_failure(loop, *outcome.failure, isolation);
  return outcome;
}

Failure replay(const CheckedLoop& loop, ProgramOptions options, const Isolation& isolation) {
  options.usual_profile = loop.terms.profile;
  const LoadedProgram loaded(options);
  Failure replayed{{loaded.program, loaded.profile, loaded.executable.entry}, {}};
  const Run pinned = pinned_run(replayed.test);
  loaded.require_supported(pinned);
  const Directives& directives = loaded.directives;
  const bool needs_reports = std::ranges::any_of(
      pinned.trace.works, [&](const Work& work) { return work.source == Source::Rejection; });
  if (!pinned.ran_to_its_end()) {
    replayed.result.explanation = "the program runs too long";
  } else if (!directives.expected.empty() && directives.expected != pinned.trace.lines()) {
    throw UsageError(loaded.source.name +
                     ": error: its @expect lines are not what `loopcheck run` prints");
  } else if (needs_reports && !loop.subject.capabilities.rejections) {
    replayed.result.explanation = "the program needs the member `on_unhandled_rejection`";
  } else {
    replayed.result = try_apart(loop, replayed.test, isolation);
  }
  return replayed;
}

}  // namespace loopcheck::kit
