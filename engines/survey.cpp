// Runs a workload's programs on an engine. Most are screened in company, where a program may look
// wrong because of the others, and those are then run alone.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "engines/programs.hpp"
#include "engines/reducer.hpp"
#include "properties/oracles/blame.hpp"

namespace loopcheck::engines {
namespace {

/// A run keeps its failures until it has sorted them, so this bounds its memory.
constexpr std::size_t kMostUnrecordedFailures = 4000;
/// Once its time is up, a run with this many failures looks into no more suspects.
constexpr std::size_t kEnoughFailures = 32;
/// Each hang costs a whole time limit. A run stops once this many are over a twentieth of those
/// that ran alone.
constexpr std::uint64_t kMostStuck = 6;

bool broke_down(const Observed& observed) { return observed.end != End::Finished; }

/// An uncaught throw puts off the drain of whichever program is next, and the harness has to guess
/// whose an error is.
bool disturbs_others(const Program& program) {
  return std::ranges::any_of(program.walk(program.root), [&](NodeId id) {
    return program[id].name == "uncaughtException"_name ||
           program[id].name == "unhandledRejection"_name;
  });
}

class Survey {
 public:
  Survey(const Engine& engine, const ConformOptions& options, ConformResult& result)
      : engine_(engine),
        options_(options),
        programs_(engine, options.workload, options.strict),
        result_(result) {
    const Workload& workload = options.workload;
    if (workload.programs) case_count_ = workload.shard.share_of(*workload.programs);
    if (options.programs.empty()) return;
    case_count_ = 0;
    for (const auto& [file, test] : options.programs) {
      result_.not_run.insert(result_.end_index);
      solos_.push_back({{test, {}, {}, file, result_.end_index++}});
    }
  }

  void work() {
    const std::unique_ptr<Runner> runner = engine_.make_runner();
    for (;;) {
      if (std::optional<Solo> solo = take_solo()) {
        run_alone(*runner, std::move(*solo));
      } else if (const std::vector<std::uint64_t> indexes = take_chunk(); !indexes.empty()) {
        run_chunk(*runner, indexes);
      } else if (!may_get_more()) {
        return;
      }
    }
  }

  /// Once all the work is done.
  std::list<Sighting> take_failures() {
    // A process that broke down counts, even if no program of it does so alone.
    if (!has_broken_down_alone_) {
      for (Sighting& sighting : breakdowns_) keep(std::move(sighting));
    }
    return std::move(failures_);
  }

 private:
  struct Party {
    std::vector<TestCase> tests;
    std::vector<Script> scripts;
    std::once_flag is_retried;
    bool fails_again = false;
  };

  /// A program that is to run alone.
  struct Solo {
    Sighting sighting;
    /// It is run whether or not the time is up.
    bool is_owed = false;
    /// Its process broke down, so it is owed until some program has done that alone.
    bool is_a_suspect = false;
    /// How it failed in company, if the others cannot be the reason.
    std::optional<Sighting> in_company = {};
    std::shared_ptr<Party> party = {};
  };

  bool is_time_up() const {
    return case_count_ == UINT64_MAX && result_.programs > 0 &&
           std::chrono::steady_clock::now() - start_ > options_.workload.duration;
  }

  std::optional<Solo> take_solo() {
    const std::lock_guard lock(mutex_);
    if (is_time_up())
      std::erase_if(solos_, [&](const Solo& solo) {
        if (solo.is_a_suspect && !has_broken_down_alone_) return false;
        return !solo.is_owed || failures_.size() >= kEnoughFailures;
      });
    if (solos_.empty() || !result_.why_stopped.empty()) return std::nullopt;
    Solo solo = std::move(solos_.front());
    solos_.pop_front();
    return solo;
  }

  std::vector<std::uint64_t> take_chunk() {
    std::size_t size = programs_.usual_company() == Company::None ? 1 : 32;
    if (programs_.usual_company() == Company::Overlapped) size = engine_.is_browser ? 128 : 384;
    // An emulator takes long over each window.
    if (engine_.launch.has_windows) size = std::min<std::size_t>(size, 64);
    const std::lock_guard lock(mutex_);
    std::vector<std::uint64_t> indexes;
    if (is_time_up() || !result_.why_stopped.empty()) return indexes;
    for (; indexes.size() < size && next_position_ < case_count_; ++next_position_) {
      indexes.push_back(options_.workload.shard.case_at(next_position_));
      result_.not_run.insert(indexes.back());
      result_.end_index = indexes.back() + 1;
    }
    chunks_under_way_ += indexes.empty() ? 0 : 1;
    return indexes;
  }

  /// A chunk that is under way may yet leave programs to run alone.
  bool may_get_more() {
    if (options_.workload.is_interrupted()) throw Interrupted{};
    std::unique_lock lock(mutex_);
    if (!result_.why_stopped.empty() || (chunks_under_way_ == 0 && solos_.empty())) return false;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return true;
  }

  void add_solo(Solo solo) {
    const std::lock_guard lock(mutex_);
    solos_.push_back(std::move(solo));
  }

  void run_chunk(Runner& runner, const std::vector<std::uint64_t>& indexes) {
    const auto end_chunk = [](Survey* survey) {
      const std::lock_guard lock(survey->mutex_);
      --survey->chunks_under_way_;
    };
    const std::unique_ptr<Survey, decltype(end_chunk)> under_way(this, end_chunk);
    std::vector<Sighting> quiet;
    std::vector<Sighting> noisy;
    for (const std::uint64_t index : indexes) {
      Sighting sighting{programs_.at(index), {}, {}, {}, index};
      sighting.name = programs_.name_at(index);
      if (programs_.company_at(index) == Company::None) {
        add_solo({std::move(sighting)});
      } else {
        (engine_.profile == Profile::Browser || engine_.is_browser ||
                 disturbs_others(sighting.test.program)
             ? noisy
             : quiet)
            .push_back(std::move(sighting));
      }
    }
    if (programs_.usual_company() == Company::InTurn) return run_in_turn(runner, quiet);
    run_overlapped(runner, quiet, true);
    run_overlapped(runner, noisy, false);
  }

  void judge(Sighting& sighting, Observed observed) const {
    sighting.observed = std::move(observed);
    sighting.assessment = assess(sighting.test, sighting.observed, engine_, options_.strict);
  }

  void run_alone(Runner& runner, Solo solo) {
    constexpr int kTriesIfLate = 4;
    Sighting& sighting = solo.sighting;
    const Script script(sighting.test);
    sighting.before.clear();
    // Another try may take an order that is easier to explain, or meet a less busy machine.
    for (int attempt = 1, tries = 1; attempt <= tries; ++attempt) {
      judge(sighting, runner.run_alone(script));
      const Assessment& assessment = sighting.assessment;
      tries = assessment.verdict == Verdict::Inconclusive ? 2 : 1;
      if (assessment.verdict == Verdict::Fail && assessment.signature.symptom == Symptom::LateTimer)
        tries = kTriesIfLate;
    }
    const bool fails_only_in_company =
        solo.in_company && sighting.assessment.verdict == Verdict::Pass;
    if (fails_only_in_company)
      solo.in_company->recurs_in_company = fails_again(runner, *solo.party);
    count(std::move(fails_only_in_company ? *solo.in_company : sighting));
  }

  // A fault that needs load, such as a queue that overflows, may hit another program each time.
  bool fails_again(Runner& runner, Party& party) const {
    std::call_once(party.is_retried, [&] {
      const std::vector<Observed> all = runner.run_overlapped(party.scripts);
      for (std::size_t place = 0; place < all.size() && !party.fails_again; ++place) {
        party.fails_again =
            !broke_down(all[place]) &&
            assess(party.tests[place], all[place], engine_, options_.strict).verdict ==
                Verdict::Fail;
      }
    });
    return party.fails_again;
  }

  void run_in_turn(Runner& runner, std::span<Sighting> batch) {
    std::vector<Script> scripts;
    for (const Sighting& sighting : batch) scripts.emplace_back(sighting.test);
    for (std::size_t done = 0; done < batch.size() && (done == 0 || may_go_on());) {
      const auto first = scripts.begin() + static_cast<std::ptrdiff_t>(done);
      for (Observed& observed : runner.run_batch({first, scripts.end()})) {
        Sighting& sighting = batch[done];
        sighting.before.assign(first, scripts.begin() + static_cast<std::ptrdiff_t>(done++));
        judge(sighting, std::move(observed));
        if (sighting.assessment.verdict == Verdict::Inconclusive) {
          add_solo({std::move(sighting), true});
        } else {
          count(std::move(sighting));
        }
      }
    }
  }

  void run_overlapped(Runner& runner, std::span<Sighting> company, bool is_quiet) {
    if (company.empty()) return;
    const auto party = std::make_shared<Party>();
    std::vector<Script>& scripts = party->scripts;
    for (const Sighting& sighting : company)
      scripts.emplace_back(party->tests.emplace_back(sighting.test));
    std::vector<Observed> all = runner.run_overlapped(scripts);
    is_quiet &= std::ranges::none_of(all, &Observed::got_a_stray_error);
    const bool is_whole = all.back().end == End::Finished || all.back().end == End::Undecided;
    for (std::size_t place = 0; place < company.size(); ++place) {
      if (all[place].end != End::Undecided) judge(company[place], std::move(all[place]));
    }
    const auto looks_fine = [](const Sighting& sighting) {
      return !broke_down(sighting.observed) && !sighting.observed.got_a_stray_error &&
             sighting.assessment.verdict == Verdict::Pass;
    };
    // If a process broke down and no log tells why, any of its programs may have done it.
    const bool is_explained =
        is_whole || !std::ranges::all_of(company.first(company.size() - 1), looks_fine);
    for (std::size_t place = 0; place < company.size(); ++place) {
      Sighting& sighting = company[place];
      if (is_explained && looks_fine(sighting)) {
        count(std::move(sighting));
        continue;
      }
      const bool fails = sighting.assessment.verdict == Verdict::Fail;
      Solo solo{sighting, is_whole || fails, !is_whole};
      solo.sighting.left_its_company = true;
      if (fails) {
        sighting.before = scripts;
        sighting.before.erase(sighting.before.begin() + static_cast<std::ptrdiff_t>(place));
        // No other program comes between the jobs of one drain.
        const Signature& signature = sighting.assessment.signature;
        if (is_whole && is_about_jobs(signature.rule) &&
            (is_quiet || signature.symptom == Symptom::Swapped)) {
          count(std::move(sighting));
          continue;
        }
        if (is_whole && is_quiet)
          std::tie(solo.in_company, solo.party) = std::pair(sighting, party);
        if (broke_down(sighting.observed)) note_breakdown(sighting);
      }
      add_solo(std::move(solo));
    }
  }

  void note_breakdown(const Sighting& sighting) {
    const std::lock_guard lock(mutex_);
    breakdowns_.push_back(sighting);
  }

  bool may_go_on() {
    const std::lock_guard lock(mutex_);
    return result_.why_stopped.empty() && !is_time_up();
  }

  void count(Sighting sighting) {
    const Assessment& assessment = sighting.assessment;
    const auto& records = options_.baseline.records;
    const auto record = records.empty() ? records.end() : records.find(digest_of(sighting.test));
    const bool has_record = record != records.end();
    const bool was_alone = sighting.observed.company == Company::None;
    if (assessment.verdict == Verdict::Fail) announce(sighting);

    const std::lock_guard lock(mutex_);
    ++result_.programs;
    result_.not_run.erase(sighting.index);
    result_.callbacks += assessment.callbacks;
    result_.in_fresh_processes += was_alone && !engine_.is_browser ? 1 : 0;
    not_overlapped_ += sighting.observed.company != Company::Overlapped ? 1 : 0;
    result_.most_search_runs = std::max(result_.most_search_runs, assessment.search_runs);
    has_broken_down_alone_ |=
        was_alone && assessment.verdict == Verdict::Fail && broke_down(sighting.observed);
    if (assessment.verdict == Verdict::Pass) {
      if (assessment.difference) ++result_.differences[*assessment.difference];
      result_.now_passing += has_record ? 1 : 0;
    } else if (has_record && record->second.departure == assessment.departure &&
               sighting.observed.end != End::Undecided) {
      result_.records.push_back(record->second);
    } else {
      keep(std::move(sighting));
    }
    if (options_.on_progress)
      options_.on_progress(
          fmt::format("{} programs, {} failing", result_.programs, failures_.size()));
  }

  /// Tells of the first failure of each rule that shows again in a fresh process. Against a
  /// baseline, only sorting them can tell which are new.
  void announce(const Sighting& sighting) {
    const Signature& signature = sighting.assessment.signature;
    {
      const std::lock_guard lock(mutex_);
      if (!options_.on_failure || !options_.baseline.findings.empty() ||
          announced_[index_of(signature.rule)])
        return;
      announced_.set(index_of(signature.rule));
    }
    const bool is_confirmed =
        sighting.observed.company == Company::None || engine_.is_browser ||
        Reducer(engine_, options_.strict).run({}, sighting.test).assessment.verdict ==
            Verdict::Fail;
    const std::lock_guard lock(mutex_);
    if (is_confirmed) options_.on_failure(sighting);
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
    failures_.push_back(std::move(sighting));
    if (stuck_ >= kMostStuck && 20 * stuck_ > not_overlapped_)
      result_.why_stopped = "too many programs did not end";
    if (failures_.size() >= kMostUnrecordedFailures)
      result_.why_stopped = fmt::format("{} programs did not pass", kMostUnrecordedFailures);
  }

  const Engine& engine_;
  const ConformOptions& options_;
  const Programs programs_;
  ConformResult& result_;
  std::uint64_t case_count_ = UINT64_MAX;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::uint64_t next_position_ = 0;
  std::size_t chunks_under_way_ = 0;
  std::deque<Solo> solos_;
  std::list<Sighting> failures_;
  /// For each overlapped process that did not end well, its last program.
  std::vector<Sighting> breakdowns_;
  bool has_broken_down_alone_ = false;
  std::uint64_t not_overlapped_ = 0;
  std::uint64_t stuck_ = 0;
  RuleSet announced_;
};

}  // namespace

std::list<Sighting> survey(const Engine& engine, const ConformOptions& options,
                           ConformResult& result) {
  Survey survey(engine, options, result);
  on_threads(runners_for(engine, options), [&] { survey.work(); });
  return survey.take_failures();
}

}  // namespace loopcheck::engines
