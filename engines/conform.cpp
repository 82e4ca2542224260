#include "engines/conform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <mutex>

#include "model/syntax/print.hpp"

namespace loopcheck::engines {
namespace {

/// Threads take this many cases at a time, and a quarter of them get a process of their own.
constexpr std::uint64_t kChunkSize = 32;

class Survey {
 public:
  Survey(const Engine& engine, const ConformOptions& options)
      : engine_(engine), options_(options), alone_(options.workload.generator) {
    const Workload& workload = options.workload;
    alone_.profile = engine.profile;
    alone_.size = 16;
    alone_.features.set(Feature::WithResolvers);
    for (const auto& [feature, reason] : engine.left_out) alone_.features.set(feature, false);
    // What these leave behind, or wait for, is out of a batch harness's sight.
    using enum Feature;
    batched_ = alone_;
    batched_.features.remove(
        {Unref, Refresh, Io, TimersPromises, Ports, Throws, FatalErrors, UnhandledRejections});
    if (workload.programs) case_count_ = workload.shard.share_of(*workload.programs);
    if (!options.programs.empty()) case_count_ = options.programs.size();
  }

  void work() {
    const std::unique_ptr<Runner> runner = engine_.make_runner();
    const std::uint64_t chunk_size =
        engine_.can_batch && options_.programs.empty() ? kChunkSize : 1;
    for (bool is_first = true; is_first || has_time(); is_first = false) {
      const std::uint64_t first = next_position_.fetch_add(chunk_size);
      if (first >= case_count_) return;
      std::vector<TestCase> batch;
      for (std::uint64_t position = first; position < std::min(first + chunk_size, case_count_);
           ++position) {
        if (!options_.programs.empty()) {
          run_alone(*runner, options_.programs[position].second, options_.programs[position].first);
          continue;
        }
        const std::uint64_t index = options_.workload.shard.case_at(position);
        const bool is_batched = engine_.can_batch && index % 4 != 0;
        TestCase test = generate(options_.workload.seed, index, is_batched ? batched_ : alone_);
        if (is_batched) {
          batch.push_back(std::move(test));
        } else {
          if (index % 3 == 0 && test.profile == Profile::Node && runs_as_module(test.program))
            test.entry = Entry::Module;
          run_alone(*runner, test);
        }
      }
      run_batch(*runner, batch);
    }
  }

  ConformResult result;
  std::vector<Sighting> failures;

 private:
  bool has_time() const {
    return case_count_ != UINT64_MAX ||
           std::chrono::steady_clock::now() - start_ < options_.workload.duration;
  }

  void run_alone(Runner& runner, const TestCase& test, const std::string& file = {}) {
    Sighting sighting{test, {}, {.verdict = Verdict::Inconclusive}, file};
    // Another try may take an order that is easier to explain, or meet a less busy machine.
    for (int attempt = 0; attempt < 2 && sighting.assessment.verdict == Verdict::Inconclusive;
         ++attempt) {
      sighting.observed = runner.run_alone(print(test.program), test.entry);
      sighting.assessment = assess(test, sighting.observed, engine_, options_.strict);
    }
    count(std::move(sighting));
  }

  void run_batch(Runner& runner, std::span<const TestCase> tests) {
    std::vector<std::string> sources;
    for (const TestCase& test : tests) sources.push_back(print(test.program));
    for (std::size_t done = 0; done < tests.size();) {
      for (Observed& observed : runner.run_batch(std::span(sources).subspan(done))) {
        const TestCase& test = tests[done++];
        Assessment assessment = assess(test, observed, engine_, options_.strict);
        if (assessment.verdict == Verdict::Inconclusive) {
          run_alone(runner, test);
        } else {
          count({test, std::move(observed), std::move(assessment)});
        }
      }
    }
  }

  void count(Sighting sighting) {
    const std::lock_guard lock(mutex_);
    ++result.programs;
    result.callbacks += sighting.assessment.nearest.callbacks;
    result.in_fresh_processes += engine_.is_browser || sighting.observed.was_batched ? 0 : 1;
    result.most_search_runs = std::max(result.most_search_runs, sighting.assessment.search_runs);
    const Verdict verdict = sighting.assessment.verdict;
    if (verdict != Verdict::Pass)
      (verdict == Verdict::Fail ? failures : result.inconclusive).push_back(std::move(sighting));
    if (options_.on_progress)
      options_.on_progress(
          fmt::format("{} programs, {} failing", result.programs, failures.size()));
  }

  const Engine& engine_;
  const ConformOptions& options_;
  GeneratorOptions alone_;
  GeneratorOptions batched_;
  std::uint64_t case_count_ = UINT64_MAX;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::uint64_t> next_position_ = 0;
  std::mutex mutex_;
};

}  // namespace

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
  triage(engine, options, std::move(survey.failures), survey.result);
  std::ranges::sort(survey.result.findings, std::greater(), &EngineFinding::count);
  return std::move(survey.result);
}

}  // namespace loopcheck::engines
