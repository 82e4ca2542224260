#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <set>
#include <utility>

#include "engines/conform.hpp"
#include "model/syntax/print.hpp"
#include "properties/blame.hpp"
#include "properties/shrink.hpp"

namespace loopcheck::engines {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds kTimeToShrink(20);
/// After this, a failure is put down to any finding of its rule's kind.
constexpr std::chrono::seconds kTimeToTellApart(15);

Cause cause_of(const Sighting& sighting) {
  return {sighting.assessment.rule, sighting.test.program};
}

bool does_the_same(const Trace& first, const Trace& second) {
  return !first_difference(first, second) &&
         std::ranges::equal(first.works, second.works, {}, &Work::delay, &Work::delay);
}

/// In Bun and Deno, ports lack `on` until worker_threads is loaded, which is not a fault of order.
bool lacks_its_module(const TestCase& test) {
  const std::string source = print(test.program);
  return source.find("MessageChannel") != std::string::npos &&
         source.find("worker_threads") == std::string::npos;
}

/// Shrinks one failure on the engine itself.
class Reducer {
 public:
  Reducer(const Engine& engine, bool strict, const Sighting& original)
      : engine_(engine), strict_(strict), original_(original) {}

  /// Nothing if the failure does not show again.
  std::optional<Sighting> reduce() {
    std::optional<Sighting> whole = reproduce(original_.test, kTries);
    if (!whole && original_.observed.was_batched) {
      in_batch_ = true;
      whole = reproduce(original_.test, kTries);
    }
    if (!whole) return std::nullopt;

    // A race needs several tries for each step; a failure that came at once gets one.
    tries_ = attempts_ == 1 ? 1 : 3;
    const auto patience = std::exchange(runner_->patience, runner_->patience / 4);
    deadline_ = steady_clock::now() + kTimeToShrink;
    steps_ = {*whole};
    // Code that is dead in the model cannot be taken for dead on an engine that printed more.
    const bool printed_no_more = std::ranges::all_of(
        whole->observed.lines, [lines = whole_.trace.lines()](const std::string& line) {
          return std::ranges::count(lines, line) > 0;
        });
    if (!printed_no_more || !shrink_last_step(true)) shrink_last_step(false);

    // The smallest step that shows again in a fresh process.
    runner_->patience = patience;
    for (std::size_t back = 1; back < steps_.size(); back *= 2) {
      runner_->restart();
      if (std::optional<Sighting> confirmed = reproduce(steps_[steps_.size() - back].test, kTries))
        return confirmed;
    }
    return whole;
  }

 private:
  static constexpr int kTries = 8;

  /// Most edits remove dead code. With `trusts_the_model` those are taken without a run on the
  /// engine; it then returns false if the failure was lost on the way.
  bool shrink_last_step(bool trusts_the_model) {
    const TestCase start = steps_.back().test;
    Run current = pinned_run(start);
    const bool keeps_its_module = !lacks_its_module(start);
    bool is_confirmed = true;
    const TestCase smallest = shrink(start, [&](const TestCase& smaller) {
      Run run = pinned_run(smaller);
      if (!is_worth_running(run) || (keeps_its_module && lacks_its_module(smaller))) return false;
      const bool is_trusted = trusts_the_model && does_the_same(current.trace, run.trace);
      if (!is_trusted && (steady_clock::now() > deadline_ || !add_step(smaller, tries_)))
        return false;
      is_confirmed = !is_trusted;
      current = std::move(run);
      return true;
    });
    return is_confirmed || add_step(smallest, kTries);
  }

  bool add_step(const TestCase& test, int tries) {
    if (!tried_.insert(print(test.program)).second) return false;
    std::optional<Sighting> sighting = reproduce(test, tries);
    if (sighting) steps_.push_back(std::move(*sighting));
    return sighting.has_value();
  }

  bool is_worth_running(const Run& run) const {
    return is_as_clean(run, original_.assessment.nearest) &&
           (!run.logs_an_object || whole_.logs_an_object) &&
           run.trace.logs.size() <=
               std::max(whole_.trace.logs.size(), original_.observed.lines.size()) &&
           !leaves_something_behind(run.trace, original_.test.profile);
  }

  std::optional<Sighting> reproduce(const TestCase& test, int tries) {
    const std::string source = print(test.program);
    for (attempts_ = 1; attempts_ <= tries; ++attempts_) {
      Observed observed =
          in_batch_ ? runner_->run_batch({&source, 1})[0] : runner_->run_alone(source, test.entry);
      Assessment assessment = assess(test, observed, engine_, strict_);
      const bool ends_alike = observed.end == End::Finished
                                  ? original_.observed.end != End::Hung
                                  : observed.end == original_.observed.end;
      if (assessment.verdict == Verdict::Fail &&
          is_same_kind(assessment.rule, original_.assessment.rule) && ends_alike) {
        return Sighting{test, std::move(observed), std::move(assessment), original_.file};
      }
    }
    return std::nullopt;
  }

  const Engine& engine_;
  bool strict_;
  const Sighting& original_;
  std::unique_ptr<Runner> runner_ = engine_.make_runner();
  const Run whole_ = pinned_run(original_.test);
  /// Each has failed on the engine, and is smaller than the one before.
  std::vector<Sighting> steps_;
  std::set<std::string> tried_;
  steady_clock::time_point deadline_;
  int tries_ = 1;
  bool in_batch_ = false;
  int attempts_ = 0;
};

/// Counts the failure towards a cause that is known, if there is one.
bool attribute(const Sighting& sighting, const ConformOptions& options, ConformResult& result) {
  const Cause cause = cause_of(sighting);
  for (std::size_t index = 0; index < options.baseline.size(); ++index) {
    if (options.baseline[index].explains(cause)) return ++result.accepted[index] > 0;
  }
  for (EngineFinding& finding : result.findings) {
    if (finding.cause.explains(cause)) return ++finding.count > 0;
  }
  return false;
}

bool attribute_by_kind(const Sighting& sighting, ConformResult& result) {
  for (EngineFinding& finding : result.findings) {
    if (is_same_kind(finding.cause.rule, sighting.assessment.rule)) return ++finding.count > 0;
  }
  return false;
}

void add_finding(Sighting sighting, const ConformOptions& options, ConformResult& result) {
  if (attribute(sighting, options, result)) return;
  EngineFinding finding{cause_of(sighting), std::move(sighting)};
  std::erase_if(result.findings, [&](const EngineFinding& earlier) {
    if (finding.cause.explains(earlier.cause)) finding.count += earlier.count;
    return finding.cause.explains(earlier.cause);
  });
  result.findings.push_back(std::move(finding));
}

}  // namespace

// Each round shrinks the smallest failure of each kind that no finding explains yet. A script
// goes before a module, as it is easier to paste.
void triage(const Engine& engine, const ConformOptions& options, std::vector<Sighting> failures,
            ConformResult& result) {
  result.accepted.resize(options.baseline.size());
  std::ranges::sort(failures, {}, [](const Sighting& sighting) {
    return std::pair(sighting.test.entry == Entry::Module, sighting.test.program.capacity());
  });
  std::list<Sighting> waiting(std::make_move_iterator(failures.begin()),
                              std::make_move_iterator(failures.end()));

  for (const auto start = steady_clock::now(); !waiting.empty();) {
    const bool by_kind_alone = steady_clock::now() - start > kTimeToTellApart;
    std::vector<Sighting> round;
    std::erase_if(waiting, [&](Sighting& sighting) {
      if (attribute(sighting, options, result) ||
          (by_kind_alone && attribute_by_kind(sighting, result)))
        return true;
      const auto is_alike = [&](const Sighting& other) {
        return is_same_kind(other.assessment.rule, sighting.assessment.rule);
      };
      if (std::ranges::any_of(round, is_alike)) return false;
      round.push_back(std::move(sighting));
      return true;
    });
    // The commonest first, in case the user does not wait for the rest.
    const auto alike_count = [&](const Sighting& sighting) {
      return std::ranges::count_if(waiting, [&](const Sighting& other) {
        return is_same_kind(other.assessment.rule, sighting.assessment.rule);
      });
    };
    std::ranges::sort(round, std::greater(), alike_count);
    if (options.on_progress)
      options.on_progress(
          fmt::format("{} programs; shrinking {} failures", result.programs, round.size()));

    std::vector<std::optional<Sighting>> reduced(round.begin(), round.end());
    std::atomic<std::size_t> next = 0;
    on_threads(std::min(round.size(), runners_for(engine, options.workload)), [&] {
      for (std::size_t index = next++; index < round.size(); index = next++)
        reduced[index] = Reducer(engine, options.strict, round[index]).reduce();
    });
    for (std::size_t index = 0; index < round.size(); ++index) {
      if (std::optional<Sighting>& sighting = reduced[index]) {
        add_finding(std::move(*sighting), options, result);
        continue;
      }
      Assessment& assessment = round[index].assessment;
      assessment.verdict = Verdict::Inconclusive;
      assessment.explanation = fmt::format("it broke {} once, and not again: {}",
                                           name_of(assessment.rule), assessment.explanation);
      result.inconclusive.push_back(std::move(round[index]));
    }
  }
}

}  // namespace loopcheck::engines
