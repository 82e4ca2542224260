#include "engines/reducer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/oracles/blame.hpp"
#include "properties/programs/shrink.hpp"

namespace loopcheck::engines {
namespace {

using std::chrono::steady_clock;

bool does_the_same(const Trace& first, const Trace& second) {
  return !first_difference(first, second) &&
         std::ranges::equal(first.works, second.works, {}, &Work::delay, &Work::delay);
}

/// In Bun and Deno, ports lack `on` until worker_threads is loaded, which is not a fault of order.
bool lacks_its_module(const TestCase& test) {
  const Executable executable = compile(test.program, test.entry);
  return std::ranges::any_of(executable.host_uses, [&](HostUse use) {
    return test.program[use.node].name == "MessageChannel"_name;
  });
}

/// The batch harness sees timers and immediates, and takes the process's listeners for its own.
bool fits_in_a_batch(const TestCase& test) {
  constexpr std::array kOutOfSight{
      "require"_name,        "on"_name,      "once"_name,  "unref"_name,
      "MessageChannel"_name, "timeout"_name, "close"_name, "exit"_name};
  const Run run = pinned_run(test);
  return test.entry == Entry::Script && run.ending == Ending::Finished && run.exit_code == 0 &&
         std::ranges::none_of(test.program.walk(test.program.root), [&](NodeId id) {
           return std::ranges::count(kOutOfSight, test.program[id].name) > 0;
         });
}

bool is_in_the_log(Symptom symptom) { return symptom < Symptom::EarlyTimer; }

}  // namespace

Sighting Reducer::run(const Sighting& like, const TestCase& test) {
  std::vector<Script> scripts = like.before;
  scripts.emplace_back(test);
  std::vector<Observed> all;
  switch (like.observed.company) {
    case Company::None: all = {runner_->run_alone(scripts.back())}; break;
    case Company::InTurn: all = runner_->run_batch(scripts); break;
    case Company::Overlapped: all = runner_->run_overlapped(scripts); break;
  }
  // A process that ended early leaves this program undecided.
  all.resize(scripts.size());
  Assessment assessment = assess(test, all.back(), engine_, strict_);
  return {test, std::move(all.back()), std::move(assessment), like.file, like.index, like.before};
}

std::optional<Sighting> Reducer::reproduce(const Sighting& like, const TestCase& test, int tries,
                                           const Filter& is_wanted) {
  for (attempts_ = 1; attempts_ <= tries; ++attempts_) {
    Sighting again = run(like, test);
    if (again.assessment.verdict == Verdict::Fail && is_wanted(again.assessment.signature))
      return again;
    // Waiting out the time limit again and again would use up all the time there is.
    if (again.observed.end == End::Hung || again.observed.end == End::Undecided) break;
  }
  return std::nullopt;
}

std::vector<Assessment> Reducer::run_copies(const TestCase& test, std::size_t count) {
  std::vector<Assessment> all;
  for (const Observed& observed : runner_->run_overlapped(std::vector(count, Script(test))))
    all.push_back(assess(test, observed, engine_, strict_));
  return all;
}

bool Reducer::reproduces_each_time(const Sighting& sighting, int tries) {
  for (; tries > 0 && sighting.observed.end != End::Hung && steady_clock::now() < deadline_;
       --tries) {
    if (run(sighting, sighting.test).assessment.verdict == Verdict::Pass) return false;
  }
  return true;
}

// The plainest comes first: the program alone, then started from an immediate as it is in a batch,
// and then after the programs that ran before it.
std::optional<Sighting> Reducer::find_a_setting(const Sighting& original, const Filter& is_wanted) {
  const Sighting alone{{}, {}, {}, original.file, original.index};
  std::optional<Sighting> found = reproduce(alone, original.test, kTries, is_wanted);
  if (found || original.observed.company == Company::None) return found;
  if (engine_.can_batch && (kInNode | kInCore).has(original.test.profile)) {
    const TestCase wrapped{parse("setImmediate(() => {" + print(original.test.program) + "});"),
                           original.test.profile};
    found = reproduce(alone, wrapped, kTries, is_wanted);
    if (found) return found;
  }
  found = reproduce(original, original.test, kTries / 2, is_wanted);
  return found ? std::optional(drop_earlier_programs(std::move(*found), is_wanted)) : std::nullopt;
}

Sighting Reducer::drop_earlier_programs(Sighting sighting, const Filter& is_wanted) {
  for (auto count = std::ssize(sighting.before); count > 0 && steady_clock::now() < deadline_;) {
    Sighting fewer = sighting;
    fewer.before.erase(fewer.before.begin(), fewer.before.begin() + count);
    if (std::optional<Sighting> found = reproduce(fewer, fewer.test, 1, is_wanted)) {
      sighting = std::move(*found);
      count = std::min(count, std::ssize(sighting.before));
    } else {
      count /= 2;
    }
  }
  return sighting;
}

std::optional<Sighting> Reducer::reduce(const Sighting& original, const Filter& is_wanted) {
  const Signature& first = original.assessment.signature;
  const auto is_alike = [&](const Signature& other) {
    return is_same_kind(other.rule, first.rule) && is_wanted(other) &&
           (other.symptom == first.symptom ||
            (is_in_the_log(other.symptom) && is_in_the_log(first.symptom)));
  };
  deadline_ = steady_clock::now() + time_to_shrink_;
  std::optional<Sighting> whole = find_a_setting(original, is_alike);
  if (!whole) return std::nullopt;

  // If it needs other programs before it, this one says little, however small it is.
  if (!whole->before.empty())
    deadline_ = std::min(deadline_, steady_clock::now() + kTimeToShrink / 10);
  // A race needs several tries for each step; a failure that came at once gets one.
  tries_per_step_ = attempts_ == 1 ? 1 : 3;
  const auto patience = std::exchange(runner_->patience, runner_->patience / 4);
  steps_ = {setting_ = *whole};
  shows_in_bulk_.reset();
  shrink_while(is_alike);
  // Every part of the program is now needed for that symptom. So if a part fails by itself, in
  // whatever way, that is the fault, and the symptom only followed from it.
  const auto is_no_worse = [&](const Signature& other) {
    return is_wanted(other) && (other.symptom < Symptom::Crash || other.symptom == first.symptom);
  };
  if (first.symptom != Symptom::Crash && first.symptom != Symptom::EarlyTimer &&
      first.symptom != Symptom::LateTimer)
    shrink_while(is_no_worse);

  // The smallest step that shows again in a fresh process.
  runner_->patience = patience;
  const bool is_partly_shrunk = is_out_of_time();
  const auto result = [&](Sighting sighting) {
    sighting.is_partly_shrunk = is_partly_shrunk && sighting.before.empty();
    return sighting;
  };
  for (std::size_t back = 1; back < steps_.size(); back *= 2) {
    const Sighting& step = steps_[steps_.size() - back];
    if (back == 1) runner_->restart();
    // The whole program may have needed a batch only to get past another fault.
    if (setting_.observed.company != Company::None) {
      if (std::optional<Sighting> alone = reproduce({}, step.test, 1, is_no_worse))
        return result(*alone);
    }
    if (std::optional<Sighting> confirmed = reproduce(setting_, step.test, kTries, is_no_worse))
      return result(*confirmed);
  }
  return result(*whole);
}

void Reducer::shrink_while(const Filter& is_wanted) {
  tried_.clear();
  // Code that is dead in the model cannot be taken for dead on an engine that printed more.
  const Sighting& last = steps_.back();
  const Lines pinned = pinned_run(last.test).trace.lines();
  const std::set<std::string> expected(pinned.begin(), pinned.end());
  const bool printed_no_more = std::ranges::all_of(
      last.observed.lines, [&](const std::string& line) { return expected.contains(line); });
  if (!printed_no_more || !shrink_last_step(true, is_wanted)) shrink_last_step(false, is_wanted);
}

// Most edits remove dead code. With `trusts_the_model` those are taken without a run on the engine;
// it then returns false if the failure was lost on the way.
bool Reducer::shrink_last_step(bool trusts_the_model, const Filter& is_wanted) {
  const TestCase start = steps_.back().test;
  const Run whole = pinned_run(start);
  const std::size_t most_logs =
      std::max(whole.trace.logs.size(), steps_.back().observed.lines.size());
  const bool keeps_its_module = !lacks_its_module(start);
  Run current = whole;
  bool is_confirmed = true;
  std::atomic<bool> must_stop = !whole.ran_to_its_end();
  // Shrinking puts plainer APIs in place of others, and the engine may lack those.
  const auto needs_more = [&, before = features_needed_by(start.program)](const TestCase& smaller) {
    const Features needed = features_needed_by(smaller.program);
    return std::ranges::any_of(engine_.left_out, [&](const auto& left_out) {
      return needed.has(left_out.first) && !before.has(left_out.first);
    });
  };
  const auto is_worth_running = [&](const TestCase& smaller, const Run& run) {
    return is_as_clean(run, whole) && (!run.logs_an_object || whole.logs_an_object) &&
           run.why_inexact.size() <= whole.why_inexact.size() &&
           run.trace.logs.size() <= most_logs &&
           run.trace.events.back().time <= whole.trace.events.back().time + 100 * kMicrosPerMilli &&
           !leaves_something_behind(run.trace, start.profile) && !needs_more(smaller) &&
           !(keeps_its_module && lacks_its_module(smaller));
  };
  const auto pick = [&](std::span<const TestCase> candidates) -> std::optional<std::size_t> {
    std::vector<const TestCase*> to_run;
    for (const TestCase& smaller : candidates) {
      const Run run = pinned_run(smaller);
      if (!is_worth_running(smaller, run)) continue;
      if (trusts_the_model && does_the_same(current.trace, run.trace)) {
        is_confirmed = false;
        return &smaller - candidates.data();
      }
      if (!tried_.contains(digest_of(smaller))) to_run.push_back(&smaller);
    }
    const TestCase* failing = first_failing(to_run, is_wanted);
    must_stop = is_out_of_time();
    if (failing == nullptr) return std::nullopt;
    is_confirmed = true;
    current = pinned_run(*failing);
    return failing - candidates.data();
  };
  constexpr std::size_t kWidth = 24;
  const TestCase smallest = shrink_in_bulk(start, kWidth, pick, &must_stop);
  return is_confirmed || add_step(smallest, kTries, is_wanted);
}

bool Reducer::is_out_of_time() const {
  const std::atomic<bool>* interrupted = engine_.launch.interrupted;
  return steady_clock::now() > deadline_ || (interrupted != nullptr && *interrupted);
}

// Starting a process takes many times as long as a small program does.
bool Reducer::shows_in_bulk(const Filter& is_wanted) {
  const Sighting& last = steps_.back();
  if (!shows_in_bulk_ && engine_.can_batch && setting_.before.empty() && tries_per_step_ == 1 &&
      is_in_the_log(last.assessment.signature.symptom) && fits_in_a_batch(last.test)) {
    const Sighting after_itself{{}, {.company = Company::InTurn}, {}, {}, 0, {Script(last.test)}};
    shows_in_bulk_ = reproduce(after_itself, last.test, 1, is_wanted).has_value();
  }
  return shows_in_bulk_.value_or(false);
}

const TestCase* Reducer::first_failing(std::span<const TestCase* const> tests,
                                       const Filter& is_wanted) {
  std::vector<const TestCase*> batch;
  std::vector<Script> scripts;
  for (const TestCase* test : tests) {
    if (is_out_of_time()) return nullptr;
    if (shows_in_bulk(is_wanted) && fits_in_a_batch(*test)) {
      batch.push_back(test);
      scripts.emplace_back(*test);
    } else if (add_step(*test, tries_per_step_, is_wanted)) {
      return test;
    }
  }
  for (std::size_t done = 0; done < batch.size() && !is_out_of_time();) {
    for (Observed& observed : runner_->run_batch(std::span(scripts).subspan(done))) {
      const TestCase* test = batch[done++];
      tried_.insert(digest_of(*test));
      Assessment assessment = assess(*test, observed, engine_, strict_);
      if (assessment.verdict != Verdict::Fail || !is_wanted(assessment.signature)) continue;
      steps_.push_back({*test, std::move(observed), std::move(assessment)});
      return test;
    }
  }
  return nullptr;
}

bool Reducer::add_step(const TestCase& test, int tries, const Filter& is_wanted) {
  tried_.insert(digest_of(test));
  std::optional<Sighting> sighting = reproduce(setting_, test, tries, is_wanted);
  if (sighting) steps_.push_back(std::move(*sighting));
  return sighting.has_value();
}

}  // namespace loopcheck::engines
