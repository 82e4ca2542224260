#include "properties/campaign.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

namespace loopcheck {
namespace {

constexpr std::uint64_t kChunkSize = 64;

void tally(const Comparison& comparison, RuleSet& exercised) {
  const Trace& trace = comparison.expected.trace;
  for (const Citation& citation : trace.citations) exercised[index_of(citation.rule)] = true;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::Begin) exercised[index_of(event.rule)] = true;
  }
}

/// Returns false if the case fails.
bool check_case(TestCase& test, std::uint64_t index, const SchedulerFactory& candidate,
                Totals& totals) {
  RuleSet exercised;
  Comparison comparison = compare(test, candidate);
  tally(comparison, exercised);
  totals.callbacks += comparison.actual.callbacks;
  // Only Node tells the two ways of starting apart.
  if (comparison.verdict == Verdict::Pass && test.profile == Profile::Node && index % 3 == 0 &&
      runs_as_module(test.program)) {
    test.entry = Entry::Module;
    comparison = compare(test, candidate);
    tally(comparison, exercised);
  }
  ++totals.programs;
  if (comparison.verdict == Verdict::Inconclusive) ++totals.inconclusive;
  for (std::size_t rule = 0; rule < kRuleCount; ++rule)
    totals.exercised[rule] += exercised[rule] ? 1 : 0;
  return comparison.verdict != Verdict::Fail;
}

/// Threads take chunks of cases in turn, and the chunks' results are added up in their order.
class Campaign {
 public:
  Campaign(const Workload& workload, const SchedulerFactory& candidate,
           const std::function<void(const Totals&)>& on_progress)
      : workload_(workload),
        candidate_(candidate),
        on_progress_(on_progress),
        case_count_(workload.programs ? workload.shard.share_of(*workload.programs) : UINT64_MAX) {}

  void work() {
    while (!has_failure_ && !workload_.is_interrupted()) {
      // The first chunk always runs, so that no run passes without checking anything.
      if (!workload_.programs && next_chunk_ > 0 &&
          std::chrono::steady_clock::now() - start_ >= workload_.duration)
        return;
      const std::uint64_t chunk = next_chunk_++;
      if (chunk * kChunkSize >= case_count_) return;
      merge(chunk, run_chunk(chunk));
    }
  }

  CampaignResult result;

 private:
  CampaignResult run_chunk(std::uint64_t chunk) {
    CampaignResult part;
    const std::uint64_t end = std::min((chunk + 1) * kChunkSize, case_count_);
    for (std::uint64_t position = chunk * kChunkSize; position < end && !part.failure; ++position) {
      part.failure_index = workload_.shard.case_at(position);
      TestCase test = generate(workload_.seed, part.failure_index, workload_.generator);
      if (!check_case(test, part.failure_index, candidate_, part.totals))
        part.failure = std::move(test);
    }
    if (part.failure) has_failure_ = true;
    return part;
  }

  void merge(std::uint64_t chunk, CampaignResult part) {
    const std::lock_guard lock(mutex_);
    finished_.emplace(chunk, std::move(part));
    while (!result.failure && !finished_.empty() && finished_.begin()->first == merged_chunks_) {
      CampaignResult next = std::move(finished_.extract(merged_chunks_++).mapped());
      result.totals += next.totals;
      result.failure = std::move(next.failure);
      result.failure_index = next.failure_index;
    }
    if (on_progress_) on_progress_(result.totals);
  }

  const Workload& workload_;
  const SchedulerFactory& candidate_;
  const std::function<void(const Totals&)>& on_progress_;
  const std::uint64_t case_count_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::uint64_t> next_chunk_ = 0;
  std::atomic<bool> has_failure_ = false;
  std::mutex mutex_;
  std::map<std::uint64_t, CampaignResult> finished_;
  std::uint64_t merged_chunks_ = 0;
};

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  programs += other.programs;
  callbacks += other.callbacks;
  inconclusive += other.inconclusive;
  std::ranges::transform(exercised, other.exercised, exercised.begin(), std::plus());
  return *this;
}

CampaignResult run_campaign(const Workload& workload, const SchedulerFactory& candidate,
                            const std::function<void(const Totals&)>& on_progress) {
  Campaign campaign(workload, candidate, on_progress);
  {
    std::vector<std::jthread> helpers;
    for (unsigned job = 1; job < workload.jobs; ++job)
      helpers.emplace_back([&] { campaign.work(); });
    campaign.work();
  }
  return std::move(campaign.result);
}

}  // namespace loopcheck
