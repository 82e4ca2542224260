#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "properties/campaign/campaign.hpp"
#include "properties/campaign/saving.hpp"
#include "properties/campaign/source_file.hpp"
#include "reference/waivers.hpp"

// Each command returns the process's exit code, or throws UsageError.
namespace loopcheck::cli {

enum ExitCode : std::uint8_t { kPass = 0, kFail = 1, kBadInput = 2, kInconclusive = 3 };

struct ReportOptions {
  bool json = false;
  bool markdown = false;
  std::filesystem::path junit;
  std::filesystem::path out = kFailureFolder;
};

struct EngineOptions {
  std::string engine = {};
  std::string binary;
  std::filesystem::path preload;
  std::vector<std::string> flags;
  std::string transform;
  RuleSet waived;
  std::string baseline;
  bool updates_baseline = false;
  bool strict = false;
  Features without;
  /// What the user did not give comes from the baseline.
  bool has_seed = false;
  bool has_amount = false;
  bool has_shard = false;
  bool has_jobs = false;
  /// Run in place of generated programs.
  std::vector<std::filesystem::path> files;
};

/// What a log is held to.
struct Leniency {
  bool strict = false;
  Waivers waivers = {};
};

struct ExplainOptions {
  std::filesystem::path html;
  /// What to set beside the reference, if anything: the optimized scheduler, a fault, or a log.
  bool compare = false;
  std::string fault;
  std::string log_file;
  Leniency leniency;
};

/// The optimized scheduler, or the named fault.
SchedulerFactory candidate_scheduler(const std::string& fault);

int verify(Workload workload, const std::string& fault, const ReportOptions& report);
int run(const ProgramOptions& options, bool optimized);
int gen(const Workload& workload, const std::filesystem::path& out);
int corpus(std::vector<std::filesystem::path> paths, const std::string& fault,
           const ReportOptions& report);
int conform(const EngineOptions& options, const Workload& workload, const ReportOptions& report);
int explain(const ProgramOptions& program, const ExplainOptions& options);
int shrink(const ProgramOptions& program, const std::string& fault, const std::string& command,
           const Workload& workload, const std::filesystem::path& out);
int shrink_on_engine(const ProgramOptions& program, const EngineOptions& options,
                     const Workload& workload, const std::filesystem::path& out);
int rules(bool json);
int faults(const Workload& workload, bool json);
int orders(const ProgramOptions& options, const Leniency& leniency, bool json);
int check(const ProgramOptions& options, const std::string& log_file, const Leniency& leniency);

}  // namespace loopcheck::cli
