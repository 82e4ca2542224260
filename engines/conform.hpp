#pragma once

#include "engines/assess.hpp"
#include "engines/cause.hpp"
#include "properties/campaign.hpp"

namespace loopcheck::engines {

/// A program that an engine got wrong, or on which there was no verdict.
struct Sighting {
  TestCase test;
  Observed observed;
  Assessment assessment;
  /// The file that it came from, if it was not generated.
  std::string file = {};
};

struct EngineFinding {
  Cause cause;
  /// Shrunk, and confirmed in a fresh process.
  Sighting example;
  /// The failing programs that are put down to it.
  std::uint64_t count = 1;
};

struct ConformOptions {
  Workload workload;
  bool strict = false;
  /// Programs to run in place of generated ones, each with its file.
  std::vector<std::pair<std::string, TestCase>> programs = {};
  std::vector<Cause> baseline = {};
  std::function<void(const std::string&)> on_progress = {};
};

struct ConformResult {
  std::uint64_t programs = 0;
  std::uint64_t callbacks = 0;
  std::uint64_t in_fresh_processes = 0;
  std::uint64_t most_search_runs = 0;
  std::vector<EngineFinding> findings;
  /// For each cause of the baseline, the failing programs that are put down to it.
  std::vector<std::uint64_t> accepted;
  std::vector<Sighting> inconclusive;
};

/// Runs programs on an engine, and then groups, shrinks and confirms the failures.
ConformResult conform(const Engine& engine, const ConformOptions& options);

/// Sorts the failures by cause into the result.
void triage(const Engine& engine, const ConformOptions& options, std::vector<Sighting> failures,
            ConformResult& result);

/// Calls `work` on that many threads, and rethrows the first exception. An interrupt just ends it.
void on_threads(std::size_t count, const std::function<void()>& work);

/// Engines mostly wait for their timers, so more run at a time than there are jobs.
std::size_t runners_for(const Engine& engine, const Workload& workload);

}  // namespace loopcheck::engines
