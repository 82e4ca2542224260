#include "properties/campaign/campaign.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "properties/programs/suite.hpp"

namespace loopcheck {
namespace {

constexpr std::uint64_t kChunkSize = 64;

RuleSet rules_in(const Comparison& comparison) {
  RuleSet exercised;
  const Trace& trace = comparison.expected.trace;
  for (const Citation& citation : trace.citations) exercised[index_of(citation.rule)] = true;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::Begin) exercised[index_of(event.rule)] = true;
  }
  // Only a timer that waits beside other work can be out of order.
  if (exercised[index_of(Rule::TimerPair)] && exercised[index_of(Rule::SourceFifo)])
    exercised.set(index_of(Rule::DeadlineOrder));
  exercised[index_of(Rule::TimerNotLate)] = exercised[index_of(Rule::TimerNotEarly)];
  exercised[index_of(Rule::TaskNotLate)] =
      exercised[index_of(Rule::SourceFifo)] || exercised[index_of(Rule::ImmediateBatch)];
  return exercised;
}

/// How far a worker has got with a chunk of cases. It crosses between processes as bytes.
struct Progress {
  std::uint64_t chunk = 0;
  Totals totals = {};
  /// Of the case that is under way, or that failed.
  std::uint64_t index = 0;
  Entry entry = Entry::Script;
  bool is_typed = false;
  bool has_failed = false;

  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
  static Progress from(std::string_view bytes) {
    Progress progress;
    std::memcpy(&progress, bytes.data(), std::min(bytes.size(), sizeof progress));
    return progress;
  }
};

/// Workers take chunks of cases in turn, and the chunks' results are added up in their order.
class Campaign {
 public:
  Campaign(const Workload& workload, const SchedulerFactory& candidate)
      : workload_(workload),
        candidate_(candidate),
        suite_(workload.seed, workload.generator),
        case_count_(workload.programs ? workload.shard.share_of(*workload.programs) : UINT64_MAX) {
    for (const Profile profile : kProfiles) {
      for (const RuleInfo& info : rule_catalogue())
        fallible_[static_cast<std::size_t>(profile)][index_of(info.rule)] =
            can_fail(info.rule, profile, workload);
    }
  }

  CampaignResult run(const std::function<void(const Totals&)>& on_progress) {
    CampaignResult result;
    std::map<std::uint64_t, Workers::News> unmerged;
    std::uint64_t merged_chunks = 0;
    Workers workers(workload_.jobs, workload_.supervision(),
                    [this](Workers::Link& link) { work(link); });
    while (std::optional<Workers::News> news = workers.next()) {
      if (news->breakdown) shared_->has_failure = true;
      // A worker that breaks down on its way out, as on a leak, has its last chunk merged already.
      const std::uint64_t chunk = std::max(Progress::from(news->text).chunk, merged_chunks);
      if (news->breakdown || !unmerged.contains(chunk)) unmerged[chunk] = std::move(*news);
      while (const auto next = unmerged.extract(merged_chunks)) {
        const Progress progress = Progress::from(next.mapped().text);
        result.totals += progress.totals;
        result.breakdown = next.mapped().breakdown;
        if (progress.has_failed || result.breakdown) {
          result.failure_index = progress.index;
          result.failure = case_of(progress);
          return result;
        }
        ++merged_chunks;
      }
      if (on_progress) on_progress(result.totals);
    }
    return result;
  }

 private:
  struct Shared {
    std::atomic<std::uint64_t> next_chunk;
    std::atomic<bool> has_failure;
  };

  void work(Workers::Link& link) {
    // The first chunk always runs, so that no run passes without checking anything.
    while (!shared_->has_failure &&
           (workload_.programs || shared_->next_chunk == 0 ||
            std::chrono::steady_clock::now() - start_ < workload_.duration)) {
      Progress progress{.chunk = shared_->next_chunk++};
      std::uint64_t position = progress.chunk * kChunkSize;
      if (position >= case_count_) return;
      for (const std::uint64_t end = std::min(position + kChunkSize, case_count_);
           position < end && !progress.has_failed; ++position) {
        progress.index = workload_.shard.case_at(position);
        check_case(progress, link);
      }
      if (progress.has_failed) shared_->has_failure = true;
      link.send(progress.bytes());
    }
  }

  TestCase case_of(const Progress& progress) const {
    GeneratorOptions options = workload_.generator;
    options.profile = Profile::Cpp;
    TestCase test = progress.is_typed ? generate(workload_.seed, progress.index, options)
                                      : suite_.at(progress.index);
    if (progress.entry == Entry::Script) return test;
    return as_module(std::move(test), workload_.seed, progress.index, options.features);
  }

  void check_case(Progress& progress, Workers::Link& link) const {
    progress.entry = Entry::Script;
    progress.is_typed = false;
    TestCase test = case_of(progress);
    Totals& totals = progress.totals;
    ++totals.programs;
    RuleSet exercised;
    const auto compare_as = [&](Entry entry) {
      progress.entry = entry;
      link.begin_step(progress.bytes());
      Comparison comparison = compare(test, candidate_);
      exercised |= rules_in(comparison) & fallible_[static_cast<std::size_t>(test.profile)];
      return comparison;
    };
    Comparison comparison = compare_as(Entry::Script);
    totals.callbacks += comparison.actual.callbacks;
    // Only Node tells the two ways of starting apart.
    if (comparison.verdict == Verdict::Pass && test.profile == Profile::Node &&
        progress.index % 3 == 0 && suite_.fixed_at(progress.index) == nullptr &&
        runs_as_module(test.program)) {
      test =
          as_module(std::move(test), workload_.seed, progress.index, workload_.generator.features);
      comparison = compare_as(Entry::Module);
    }
    if (comparison.verdict == Verdict::Pass && workload_.has_typed_programs() &&
        progress.index % 4 == 0) {
      progress.entry = Entry::Script;
      progress.is_typed = true;
      ++totals.typed_programs;
      test = case_of(progress);
      comparison = compare_as(Entry::Script);
    }
    if (comparison.verdict == Verdict::Inconclusive) ++totals.inconclusive;
    for (std::size_t rule = 0; rule < kRuleCount; ++rule)
      totals.exercised[rule] += exercised[rule] ? 1 : 0;
    progress.has_failed = comparison.verdict == Verdict::Fail;
  }

  const Workload& workload_;
  const SchedulerFactory& candidate_;
  const Suite suite_;
  const std::uint64_t case_count_;
  std::array<RuleSet, kProfiles.size()> fallible_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const std::shared_ptr<Shared> shared_ =
      std::static_pointer_cast<Shared>(map_shared_memory(sizeof(Shared)));
};

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  programs += other.programs;
  callbacks += other.callbacks;
  inconclusive += other.inconclusive;
  typed_programs += other.typed_programs;
  std::ranges::transform(exercised, other.exercised, exercised.begin(), std::plus());
  return *this;
}

bool can_fail(Rule rule, Profile profile, const Workload& workload) {
  const RuleInfo& info = info_of(rule);
  if (!info.profiles.has(profile) || info.force == Force::Free || !info.corpus_only.empty())
    return false;
  if (profile == Profile::Cpp) return true;
  if (rule == Rule::RejectionTracking) return kInBothHosts.has(profile);
  return !workload.is_of_the_optimized || !is_the_interpreters(rule);
}

CampaignResult run_campaign(const Workload& workload, const SchedulerFactory& candidate,
                            const std::function<void(const Totals&)>& on_progress) {
  return Campaign(workload, candidate).run(on_progress);
}

}  // namespace loopcheck
