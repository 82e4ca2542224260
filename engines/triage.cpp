// Decides which failures are faults that the baseline knows, and which are new findings.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engines/reducer.hpp"
#include "properties/oracles/blame.hpp"

namespace loopcheck::engines {
namespace {

using std::chrono::seconds;
using std::chrono::steady_clock;

/// Until then, a failure that looks like a known one is shrunk before it is accepted.
constexpr seconds kTimeToDoubtTheKnown(10);
/// After this, a failure is put down to any new finding of its rule's kind.
constexpr seconds kTimeToTellApart(20);
/// After this, no more are shrunk.
constexpr seconds kTimeToSort(60);

/// A program that fails this often in a row, and did not in the baseline, has changed.
constexpr std::size_t kRetries = 48;
/// More unexplained failures than these few, and one in so many programs, are not races.
constexpr std::uint64_t kFewRaces = 4;
constexpr std::uint64_t kProgramsPerRace = 100;

const Signature& signature_of(const Sighting& sighting) { return sighting.assessment.signature; }

class Triage {
 public:
  Triage(const Engine& engine, const ConformOptions& options, ConformResult& result)
      : engine_(engine), options_(options), baseline_(options.baseline), result_(result) {}

  // Each round shrinks the smallest failures that nothing explains yet. A script goes before a
  // module, as it is easier to paste, and a hang goes last, as it is slow to shrink.
  void run(std::list<Sighting> waiting) {
    try_the_known();
    set_aside_races(waiting);
    waiting.remove_if([&](Sighting& sighting) {
      if (sighting.assessment.verdict == Verdict::Fail) return false;
      leave_undecided(std::move(sighting));
      return true;
    });
    waiting.sort([](const Sighting& first, const Sighting& second) {
      const auto rank = [](const Sighting& sighting) {
        return std::tuple(sighting.observed.end == End::Hung, sighting.test.entry,
                          sighting.test.program.capacity());
      };
      return rank(first) < rank(second);
    });
    while (!waiting.empty()) shrink_all(next_round(waiting));

    const auto count_of = [&](const std::string& digest) {
      return static_cast<std::uint64_t>(
          std::ranges::count(result_.records, digest, &Record::finding));
    };
    for (EngineFinding& finding : result_.findings)
      finding.count = count_of(digest_of(finding.example.test));
    for (const Known& known : known_) {
      const std::uint64_t count = count_of(known.digest);
      result_.known.push_back({!known.still_fails && !known.is_elusive && count == 0 &&
                                   !options_.workload.is_interrupted(),
                               count});
    }
  }

 private:
  struct Known {
    std::string digest;
    /// Nothing if the engine no longer has that fault, which then explains no failure.
    std::optional<Signature> signature = {};
    bool still_fails = false;
    bool is_elusive = false;
  };

  template <class Work>
  void in_parallel(std::size_t count, Work work) const {
    std::atomic<std::size_t> next = 0;
    on_threads(std::min(count, runners_for(engine_, options_)), [&] {
      Reducer reducer(engine_, options_.strict);
      for (std::size_t index = next++; index < count; index = next++) work(reducer, index);
    });
  }

  void try_the_known() {
    for (const KnownFinding& finding : baseline_.findings)
      known_.push_back({digest_of(finding.test)});
    in_parallel(known_.size(), [&](Reducer& reducer, std::size_t index) {
      const KnownFinding& finding = baseline_.findings[index];
      Assessment then = assess(finding.test, {.lines = finding.actual, .end = End::Finished},
                               engine_, options_.strict);
      if (finding.symptom) {
        then.signature = {
            *finding.symptom, finding.rule, finding.test, pinned_run(finding.test).trace, {}};
      } else if (then.verdict != Verdict::Fail) {
        return;
      }
      bool fails_otherwise = false;
      const auto as_before = [&](const Signature& now) {
        const bool is_alike =
            now.symptom == then.signature.symptom &&
            (now.symptom == Symptom::Exit || is_same_kind(now.rule, then.signature.rule));
        fails_otherwise |= !is_alike;
        return is_alike;
      };
      const std::optional<Sighting> again =
          reducer.reproduce({}, finding.test, Reducer::kTries, as_before);
      const bool is_timeless = then.signature.is_timeless;
      Known& known = known_[index];
      known.still_fails = again && (!is_timeless || again->observed.lines == finding.actual);
      // A race need not show every time.
      known.is_elusive = finding.is_elusive && !fails_otherwise;
      if (known.still_fails || (!again && !fails_otherwise && (!is_timeless || finding.is_elusive)))
        known.signature = again && finding.symptom ? signature_of(*again) : then.signature;
    });
  }

  bool ran_in_the_baseline(const Sighting& sighting) const {
    return sighting.file.empty() && sighting.index < baseline_.programs &&
           !baseline_.not_run.contains(sighting.index);
  }

  /// Runs the program again on every runner at once, since a quiet machine settles races otherwise.
  bool still_does_as_recorded(const Sighting& sighting) const {
    const auto record = baseline_.records.find(digest_of(sighting.test));
    const std::string recorded = record == baseline_.records.end() ? "" : record->second.departure;
    std::atomic<bool> does = false;
    const bool was_in_company =
        sighting.observed.company == Company::Overlapped || sighting.left_its_company;
    const bool is_slow = sighting.observed.company == Company::InTurn ||
                         sighting.assessment.verdict != Verdict::Fail;
    in_parallel(is_slow ? kRetries / 4 : kRetries, [&](Reducer& reducer, std::size_t attempt) {
      if (does) return;
      // The company that it had in the baseline is too large to run again and again.
      const std::vector<Assessment> runs =
          was_in_company && attempt % 2 == 0
              ? reducer.run_copies(sighting.test, 1 + attempt % 16)
              : std::vector{
                    reducer.run(was_in_company ? Sighting{} : sighting, sighting.test).assessment};
      for (const Assessment& again : runs) {
        if (again.verdict == Verdict::Pass || again.departure == recorded) does = true;
      }
    });
    return does;
  }

  // A baseline holds one run of each program. On an engine that has faults, another outcome of a
  // race may meet one that this run did not, so a program that can still do what it did has not
  // changed. A new fault is told by a program that cannot, or by how many there are.
  void set_aside_races(std::list<Sighting>& waiting) {
    const auto may_be_a_race = [&](const Sighting& sighting) {
      const Signature& signature = signature_of(sighting);
      return !signature.is_timeless && ran_in_the_baseline(sighting) &&
             sighting.observed.end != End::Undecided &&
             (signature.symptom < Symptom::EarlyTimer || signature.symptom == Symptom::Exit);
    };
    const auto unexplained = std::ranges::count_if(waiting, [&](const Sighting& sighting) {
      return known_that_explains(signature_of(sighting)) == nullptr;
    });
    if (known_.empty() ||
        static_cast<std::uint64_t>(unexplained) > kFewRaces + result_.programs / kProgramsPerRace)
      return;
    // There may not be time for all, and those that a known fault explains have another way out.
    waiting.sort([&](const Sighting& first, const Sighting& second) {
      return known_that_explains(signature_of(first)) == nullptr &&
             known_that_explains(signature_of(second)) != nullptr;
    });
    waiting.remove_if([&](const Sighting& sighting) {
      if (!may_be_a_race(sighting) || steady_clock::now() - start_ > kTimeToSort / 2 ||
          !still_does_as_recorded(sighting))
        return false;
      if (const Known* known = known_that_explains(signature_of(sighting))) {
        put_down_to(known->digest, sighting);
        return true;
      }
      result_.races.push_back(sighting.index);
      if (const auto record = baseline_.records.find(digest_of(sighting.test));
          record != baseline_.records.end())
        result_.records.push_back(record->second);
      return true;
    });
    start_ = steady_clock::now();
  }

  /// Whether the baseline says that this very program did otherwise, and no race can be the reason.
  bool has_regressed(const Sighting& sighting) const {
    if (!signature_of(sighting).is_timeless || !ran_in_the_baseline(sighting) ||
        sighting.left_its_company)
      return false;
    const auto record = baseline_.records.find(digest_of(sighting.test));
    if (record == baseline_.records.end()) return true;
    // Once its first fault is mended, a program may go on to a second one.
    const auto known = std::ranges::find(known_, record->second.finding, &Known::digest);
    return known != known_.end() && known->still_fails;
  }

  const Known* known_that_explains(const Signature& signature) const {
    const auto found = std::ranges::find_if(known_, [&](const Known& known) {
      return known.signature && known.signature->explains(signature);
    });
    return found == known_.end() ? nullptr : &*found;
  }

  void put_down_to(const std::string& finding, const Sighting& sighting) {
    result_.records.push_back({sighting.index, digest_of(sighting.test),
                               sighting.assessment.departure, finding,
                               sighting.assessment.verdict != Verdict::Fail});
  }

  void leave_undecided(Sighting sighting) {
    put_down_to("", sighting);
    sighting.assessment.verdict = Verdict::Inconclusive;
    result_.inconclusive.push_back(std::move(sighting));
  }

  template <class Test>
  bool put_down_to_a_finding(const Sighting& sighting, Test explains) {
    const auto found = std::ranges::find_if(result_.findings, [&](const EngineFinding& finding) {
      return explains(signature_of(finding.example));
    });
    if (found != result_.findings.end()) put_down_to(digest_of(found->example.test), sighting);
    return found != result_.findings.end();
  }

  /// Takes out of `waiting` the failures that need no shrinking, and those to shrink next.
  std::vector<Sighting> next_round(std::list<Sighting>& waiting) {
    const auto elapsed = options_.workload.is_interrupted() ? steady_clock::duration::max()
                                                            : steady_clock::now() - start_;
    waiting.remove_if([&](const Sighting& sighting) {
      const Signature& signature = signature_of(sighting);
      const Known* known = has_regressed(sighting) ? nullptr : known_that_explains(signature);
      if (known != nullptr) {
        if (elapsed < kTimeToDoubtTheKnown && result_.findings.empty()) return false;
        put_down_to(known->digest, sighting);
        return true;
      }
      return put_down_to_a_finding(sighting,
                                   [&](const Signature& found) {
                                     return found.explains(signature) ||
                                            found.may_lead_to(signature);
                                   }) ||
             (elapsed > kTimeToTellApart &&
              put_down_to_a_finding(sighting, [&](const Signature& found) {
                return is_same_kind(found.rule, signature.rule);
              }));
    });
    if (elapsed > kTimeToSort) {
      for (Sighting& sighting : std::exchange(waiting, {})) {
        sighting.assessment.explanation.insert(
            0, fmt::format("there was no time to confirm that it breaks {}: ",
                           name_of(signature_of(sighting).rule)));
        leave_undecided(std::move(sighting));
      }
    }

    // One of each kind first, since the others may well be the same fault. With a baseline, most
    // are likely to be known, and each has to be shrunk anyway.
    std::vector<Sighting> round;
    const std::size_t width = runners_for(engine_, options_);
    for (const int pass : {0, 1, 2}) {
      if (pass > 0 && (known_.empty() || !result_.findings.empty())) break;
      waiting.remove_if([&](Sighting& sighting) {
        const Signature& signature = signature_of(sighting);
        const auto is_alike = [&](const Sighting& other) {
          return is_same_kind(signature_of(other).rule, signature.rule);
        };
        if (round.size() == width || (pass == 0 && std::ranges::any_of(round, is_alike)) ||
            (pass < 2 && !has_regressed(sighting) && known_that_explains(signature) != nullptr))
          return false;
        round.push_back(std::move(sighting));
        return true;
      });
    }
    return round;
  }

  void shrink_all(std::vector<Sighting> round) {
    if (options_.on_progress)
      options_.on_progress(
          fmt::format("{} programs; shrinking {} failures", result_.programs, round.size()));
    // After an interrupt, a failure stands as it was seen.
    std::vector<std::optional<Sighting>> reduced(round.begin(), round.end());
    in_parallel(round.size(), [&](Reducer& reducer, std::size_t index) {
      // What is new for certain must not turn into a known fault that its program has too.
      const bool avoids_the_known =
          has_regressed(round[index]) && known_that_explains(signature_of(round[index])) == nullptr;
      reduced[index] = reducer.reduce(round[index], [&](const Signature& signature) {
        return !avoids_the_known || known_that_explains(signature) == nullptr;
      });
      if (reduced[index]) reduced[index]->name = round[index].name;
      if (std::optional<Sighting>& shrunk = reduced[index];
          shrunk && known_that_explains(signature_of(*shrunk)) == nullptr)
        shrunk->is_intermittent = !reducer.reproduces_each_time(*shrunk, Reducer::kTries / 2);
    });
    for (std::size_t index = 0; index < round.size(); ++index) {
      // A crash is a fact, whether or not it comes again.
      if (!reduced[index] &&
          (signature_of(round[index]).symptom == Symptom::Crash || round[index].recurs_in_company))
        reduced[index] = round[index];
      if (reduced[index]) {
        sort_confirmed(round[index], std::move(*reduced[index]));
      } else {
        sort_unconfirmed(std::move(round[index]));
      }
    }
  }

  void sort_unconfirmed(Sighting sighting) {
    if (const Known* known = known_that_explains(signature_of(sighting)))
      return put_down_to(known->digest, sighting);
    sighting.assessment.explanation.insert(
        0, fmt::format("it broke {} once, and not again: ", name_of(signature_of(sighting).rule)));
    leave_undecided(std::move(sighting));
  }

  void sort_confirmed(const Sighting& original, Sighting shrunk) {
    const Signature& signature = signature_of(shrunk);
    const Known* known = known_that_explains(signature);
    // A race that did not shrink cleanly says no more than the failure that it came from.
    if (known == nullptr && !signature.is_timeless &&
        (shrunk.is_partly_shrunk || shrunk.is_intermittent))
      known = known_that_explains(signature_of(original));
    if (known != nullptr && !has_regressed(original)) return put_down_to(known->digest, original);
    if (put_down_to_a_finding(original,
                              [&](const Signature& found) { return found.explains(signature); }))
      return;
    const std::string digest = digest_of(shrunk.test);
    std::erase_if(result_.findings, [&](const EngineFinding& earlier) {
      const std::string earlier_digest = digest_of(earlier.example.test);
      if (earlier_digest != digest && !signature.explains(signature_of(earlier.example)))
        return false;
      for (Record& record : result_.records) {
        if (record.finding == earlier_digest) record.finding = digest;
      }
      return true;
    });
    put_down_to(digest, original);
    if (options_.on_failure && !known_.empty()) options_.on_failure(shrunk);
    result_.findings.push_back({std::move(shrunk)});
  }

  const Engine& engine_;
  const ConformOptions& options_;
  const Baseline& baseline_;
  ConformResult& result_;
  std::vector<Known> known_;
  steady_clock::time_point start_ = steady_clock::now();
};

}  // namespace

void triage(const Engine& engine, const ConformOptions& options, std::list<Sighting> failures,
            ConformResult& result) {
  Triage(engine, options, result).run(std::move(failures));
}

}  // namespace loopcheck::engines
