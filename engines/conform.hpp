#pragma once

#include <list>

#include "engines/assess.hpp"
#include "properties/campaign/campaign.hpp"

namespace loopcheck::engines {

/// Names a program by its text, the same on every machine.
std::string digest_of(const TestCase& test);

/// A program that an engine got wrong, or on which there was no verdict.
struct Sighting {
  TestCase test;
  Observed observed;
  Assessment assessment;
  /// The file that it came from, or else its index among the generated ones.
  std::string file = {};
  std::uint64_t index = 0;
  /// What ran before it, or beside it, in its process.
  std::vector<Script> before = {};
  /// It was run again, and did not fail every time.
  bool is_intermittent = false;
  /// Of a fixed program.
  std::string name = {};
  /// It ran alone because it looked wrong among others.
  bool left_its_company = false;
  /// It failed only in company. Run again, that company fails again, if in another program.
  bool recurs_in_company = false;
  /// The time for shrinking it ran out.
  bool is_partly_shrunk = false;
};

/// What a baseline holds of one program that did not pass.
struct Record {
  std::uint64_t index = 0;
  std::string digest;
  std::string departure;
  /// The digest of the reproducer that it was put down to, if any.
  std::string finding = {};
  bool is_undecided = false;
};

/// A reproducer in a baseline, and what the engine did with it then.
struct KnownFinding {
  TestCase test;
  Rule rule;
  Lines actual;
  /// Unless the lines alone show it.
  std::optional<Symptom> symptom = {};
  /// It did not fail every time, or only after other programs in the same process.
  bool is_elusive = false;
};

struct Baseline {
  std::vector<KnownFinding> findings;
  /// By digest.
  std::map<std::string, Record> records;
  /// Generated programs below this index passed, unless they have a record or were not run. It is
  /// 0 if this run's programs are other ones.
  std::uint64_t programs = 0;
  std::set<std::uint64_t> not_run;
};

struct ConformOptions {
  Workload workload;
  bool strict = false;
  /// Programs to run in place of generated ones, each with its file.
  std::vector<std::pair<std::string, TestCase>> programs = {};
  Baseline baseline = {};
  /// How many of the engine's processes run at a time, in place of a number that suits the machine.
  std::optional<std::size_t> runners = {};
  std::function<void(const std::string&)> on_progress = {};
  /// Gets failures as soon as they are confirmed, before they are sorted into findings.
  std::function<void(const Sighting&)> on_failure = {};
};

struct EngineFinding {
  /// Shrunk, and confirmed in a fresh process.
  Sighting example;
  /// The failing programs that are put down to it.
  std::uint64_t count = 0;
  /// Other ways in which the same fault seems to show. A baseline keeps each.
  std::vector<EngineFinding> variants = {};
};

struct KnownOutcome {
  /// Its reproducer no longer fails as it did, and no program is put down to it. That is never
  /// said of an elusive one.
  bool is_gone = false;
  std::uint64_t count = 0;
};

struct ConformResult {
  std::uint64_t programs = 0;
  std::uint64_t callbacks = 0;
  std::uint64_t in_fresh_processes = 0;
  std::uint64_t most_search_runs = 0;
  /// The run covered the programs below this index, but for these.
  std::uint64_t end_index = 0;
  std::set<std::uint64_t> not_run;
  /// Why it ended before its count or its time was reached, if it did.
  std::string why_stopped;

  std::vector<EngineFinding> findings;
  std::vector<Sighting> inconclusive;
  /// For each habit of Node's, the passing programs that did not keep to it.
  std::map<Rule, std::uint64_t> differences;
  /// One for each program that did not pass.
  std::vector<Record> records;
  /// One for each finding of the baseline.
  std::vector<KnownOutcome> known;
  /// Programs that the baseline has a record of, and that passed.
  std::uint64_t now_passing = 0;
  /// The indexes of programs that failed otherwise than in the baseline, but not when run again.
  std::vector<std::uint64_t> races;
};

/// Runs programs on an engine, and then groups, shrinks and confirms the failures.
ConformResult conform(const Engine& engine, const ConformOptions& options);

/// Stands for all the programs that a run of that count generates.
std::string digest_of_programs(const Engine& engine, const Workload& workload, bool strict,
                               std::uint64_t count);

/// Runs the programs, counts them in the result, and gives those that did not pass and have no
/// record.
std::list<Sighting> survey(const Engine& engine, const ConformOptions& options,
                           ConformResult& result);

/// Makes findings that seem to be one fault into variants of the one with the most particular rule.
void gather_variants(std::vector<EngineFinding>& findings);

/// Sorts the failures that no record accounts for into the result.
void triage(const Engine& engine, const ConformOptions& options, std::list<Sighting> failures,
            ConformResult& result);

/// Calls `work` on that many threads, and rethrows the first exception. An interrupt just ends it.
void on_threads(std::size_t count, const std::function<void()>& work);

/// Engines mostly wait for their timers, so by default more run at a time than there are cores.
std::size_t runners_for(const Engine& engine, const ConformOptions& options);

}  // namespace loopcheck::engines
