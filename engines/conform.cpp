#include "engines/conform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <utility>

#include "engines/races.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck::engines {
namespace {

/// Threads take this many cases at a time, and a quarter of them get a process of their own.
constexpr std::uint64_t kChunkSize = 32;
/// A run keeps its failures until it has sorted them, so this bounds its memory.
constexpr std::size_t kMostUnrecordedFailures = 4000;
/// Each hang costs a whole time limit. A run stops once this many are over a twentieth of it.
constexpr std::uint64_t kMostStuck = 6;

/// The generated programs of a run, each a function of its index.
class Programs {
 public:
  Programs(const Engine& engine, const Workload& workload)
      : seed_(workload.seed), can_batch_(engine.can_batch), alone_(workload.generator) {
    alone_.profile = engine.profile;
    alone_.size = 16;
    alone_.features.add(Features::recent());
    for (const auto& [feature, reason] : engine.left_out) alone_.features.set(feature, false);
    // What these leave behind, or wait for, is out of a batch harness's sight.
    using enum Feature;
    batched_ = alone_;
    batched_.features.remove({Unref, Refresh, Io, TimersPromises, Ports, Throws, FatalErrors,
                              UnhandledRejections, Signals, ExitEvents, Emitters, TimerHandles});
    races_ = race_programs(alone_);
  }

  bool is_batched(std::uint64_t index) const {
    return can_batch_ && index % 4 != 0 && !is_race(index);
  }

  TestCase at(std::uint64_t index) const {
    if (is_race(index)) return races_[index / kRaceSpacing];
    TestCase test = generate(seed_, index, is_batched(index) ? batched_ : alone_);
    if (!is_batched(index) && index % 3 == 0 && test.profile == Profile::Node &&
        runs_as_module(test.program))
      return as_module(std::move(test), seed_, index, alone_.features);
    return test;
  }

 private:
  static constexpr std::uint64_t kRaceSpacing = 16;

  bool is_race(std::uint64_t index) const {
    return index % kRaceSpacing == kRaceSpacing - 1 && index / kRaceSpacing < races_.size();
  }

  std::vector<TestCase> races_;
  std::uint64_t seed_;
  bool can_batch_;
  GeneratorOptions alone_;
  GeneratorOptions batched_;
};

class Survey {
 public:
  Survey(const Engine& engine, const ConformOptions& options)
      : engine_(engine), options_(options), programs_(engine, options.workload) {
    const Workload& workload = options.workload;
    if (workload.programs) case_count_ = workload.shard.share_of(*workload.programs);
    if (!options.programs.empty()) case_count_ = options.programs.size();
  }

  void work() {
    const std::unique_ptr<Runner> runner = engine_.make_runner();
    for (bool is_first = true; may_go_on(is_first); is_first = false) {
      const std::vector<std::uint64_t> indexes = take_chunk();
      if (indexes.empty()) return;
      if (!options_.programs.empty()) {
        const auto& [file, test] = options_.programs[indexes[0]];
        run_alone(*runner, {test, {}, {}, file, indexes[0]});
        continue;
      }
      std::vector<Sighting> batch;
      for (const std::uint64_t index : indexes) {
        if (programs_.is_batched(index)) batch.push_back({programs_.at(index), {}, {}, {}, index});
      }
      run_batch(*runner, batch);
      for (const std::uint64_t index : indexes) {
        if (!programs_.is_batched(index) && may_go_on(std::exchange(is_first, false)))
          run_alone(*runner, {programs_.at(index), {}, {}, {}, index});
      }
    }
  }

  ConformResult result;
  std::list<Sighting> failures;

 private:
  /// Each thread runs something, however little time there is.
  bool may_go_on(bool is_first) {
    const std::lock_guard lock(mutex_);
    return result.why_stopped.empty() &&
           (is_first || case_count_ != UINT64_MAX ||
            std::chrono::steady_clock::now() - start_ < options_.workload.duration);
  }

  std::vector<std::uint64_t> take_chunk() {
    const bool is_generated = options_.programs.empty();
    const std::size_t size = engine_.can_batch && is_generated ? kChunkSize : 1;
    const std::lock_guard lock(mutex_);
    std::vector<std::uint64_t> indexes;
    for (; indexes.size() < size && next_position_ < case_count_; ++next_position_) {
      indexes.push_back(is_generated ? options_.workload.shard.case_at(next_position_)
                                     : next_position_);
      result.not_run.insert(indexes.back());
      result.end_index = indexes.back() + 1;
    }
    return indexes;
  }

  void run_alone(Runner& runner, Sighting sighting) {
    const Script script(sighting.test);
    sighting.before.clear();
    // Another try may take an order that is easier to explain, or meet a less busy machine.
    for (int attempt = 0; attempt < 2; ++attempt) {
      sighting.observed = runner.run_alone(script);
      sighting.assessment = assess(sighting.test, sighting.observed, engine_, options_.strict);
      if (sighting.assessment.verdict != Verdict::Inconclusive) break;
    }
    count(std::move(sighting));
  }

  void run_batch(Runner& runner, std::span<Sighting> batch) {
    std::vector<Script> scripts;
    for (const Sighting& sighting : batch) scripts.emplace_back(sighting.test);
    for (std::size_t done = 0; done < batch.size() && may_go_on(done == 0);) {
      const auto first = scripts.begin() + static_cast<std::ptrdiff_t>(done);
      for (Observed& observed : runner.run_batch({first, scripts.end()})) {
        Sighting& sighting = batch[done];
        sighting.before.assign(first, scripts.begin() + static_cast<std::ptrdiff_t>(done++));
        sighting.observed = std::move(observed);
        sighting.assessment = assess(sighting.test, sighting.observed, engine_, options_.strict);
        if (sighting.assessment.verdict == Verdict::Inconclusive) {
          run_alone(runner, std::move(sighting));
        } else {
          count(std::move(sighting));
        }
      }
    }
  }

  void count(Sighting sighting) {
    const Assessment& assessment = sighting.assessment;
    const auto& records = options_.baseline.records;
    const auto record = records.empty() ? records.end() : records.find(digest_of(sighting.test));
    const bool has_record = record != records.end();

    const std::lock_guard lock(mutex_);
    ++result.programs;
    result.not_run.erase(sighting.index);
    result.callbacks += assessment.callbacks;
    result.in_fresh_processes += engine_.is_browser || sighting.observed.was_batched ? 0 : 1;
    result.most_search_runs = std::max(result.most_search_runs, assessment.search_runs);
    if (assessment.verdict == Verdict::Pass) {
      if (assessment.difference) ++result.differences[*assessment.difference];
      result.now_passing += has_record ? 1 : 0;
    } else if (has_record && record->second.departure == assessment.departure &&
               sighting.observed.end != End::Undecided) {
      result.records.push_back(record->second);
    } else {
      keep(std::move(sighting));
    }
    if (options_.on_progress)
      options_.on_progress(
          fmt::format("{} programs, {} failing", result.programs, failures.size()));
  }

  void keep(Sighting sighting) {
    constexpr std::size_t kMostExtraLines = 200;
    Observed& observed = sighting.observed;
    const std::size_t kept = sighting.assessment.expected.size() + kMostExtraLines;
    if (observed.lines.size() > kept)
      observed.lines =
          Lines(observed.lines.begin(), observed.lines.begin() + static_cast<std::ptrdiff_t>(kept));
    observed.timers = std::vector<ObservedTimer>();
    stuck_ += observed.end == End::Hung || observed.end == End::Undecided ? 1 : 0;
    failures.push_back(std::move(sighting));
    if (stuck_ >= kMostStuck && 20 * stuck_ > result.programs)
      result.why_stopped = "too many programs did not end";
    if (failures.size() >= kMostUnrecordedFailures)
      result.why_stopped = fmt::format("{} programs did not pass", kMostUnrecordedFailures);
  }

  const Engine& engine_;
  const ConformOptions& options_;
  const Programs programs_;
  std::uint64_t case_count_ = UINT64_MAX;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::uint64_t next_position_ = 0;
  std::uint64_t stuck_ = 0;
};

}  // namespace

std::string digest_of(const TestCase& test) {
  return digest_of_text(print(test.program) + (test.entry == Entry::Module ? "module" : ""));
}

std::string digest_of_programs(const Engine& engine, const Workload& workload,
                               std::uint64_t count) {
  const Programs programs(engine, workload);
  std::string digest;
  for (std::uint64_t position = 0;
       position < workload.shard.share_of(count) && !workload.is_interrupted(); ++position)
    digest =
        digest_of_text(digest.append(digest_of(programs.at(workload.shard.case_at(position)))));
  return digest;
}

void on_threads(std::size_t count, const std::function<void()>& work) {
  std::vector<std::future<void>> threads(count);
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work);
  for (std::future<void>& thread : threads) {
    try {
      thread.get();
    } catch (const Interrupted&) {
      continue;
    }
  }
}

std::size_t runners_for(const Engine& engine, const Workload& workload) {
  return engine.is_browser ? std::min(workload.jobs, 4U) : 3 * std::size_t{workload.jobs};
}

ConformResult conform(const Engine& engine, const ConformOptions& options) {
  Survey survey(engine, options);
  on_threads(runners_for(engine, options.workload), [&] { survey.work(); });
  ConformResult& result = survey.result;
  if (result.not_run.empty() && options.workload.programs &&
      result.programs == options.workload.shard.share_of(*options.workload.programs))
    result.why_stopped.clear();
  triage(engine, options, std::move(survey.failures), result);
  std::ranges::sort(result.findings, std::greater(), &EngineFinding::count);
  std::ranges::sort(result.records, {}, &Record::index);
  return std::move(result);
}

}  // namespace loopcheck::engines
