#pragma once

#include <nlohmann/json.hpp>

#include "cli/report.hpp"
#include "engines/conform.hpp"

namespace loopcheck::cli {

/// The version of conform's JSON report, which also serves as a baseline.
inline constexpr int kReportFormat = 2;

/// An earlier report. One in format 1 has findings, but no record of which programs failed.
class BaselineFile {
 public:
  /// An empty path gives a baseline that accepts nothing.
  explicit BaselineFile(const std::string& path);

  /// Takes over the baseline's profile, seed, count and shard, unless the user gave them.
  void fill_in(const EngineOptions& options, Workload& workload) const;
  /// Throws UsageError if it is for another engine or profile.
  void require_same(const engines::Engine& engine) const;
  /// Leaves out what the baseline's run left out. With `takes_new_features`, only what was left
  /// out by choice.
  void leave_out_the_same(engines::Engine& engine, bool takes_new_features) const;
  /// The features that the baseline's run had, and that the engine has lost since.
  std::vector<std::string_view> features_lost_by(const engines::Engine& engine) const;
  engines::Baseline for_run(const engines::Engine& engine, const Workload& workload,
                            bool strict) const;

  /// Each finding as it was reported.
  Json findings = Json::array();

 private:
  void read(const Json& document);
  void read_finding(const Json& entry);

  std::string name_;
  std::string engine_;
  std::string runtime_;
  bool has_runtime_ = false;
  std::optional<Profile> profile_;
  bool profile_was_chosen_ = false;
  bool strict_ = false;
  std::map<Feature, std::string> left_out_;
  /// Set if the baseline ran generated programs, and recorded which.
  std::optional<Workload> workload_;
  std::string programs_digest_;
  engines::Baseline baseline_;
};

/// The reason that the report gives for a feature that the user left out.
inline constexpr std::string_view kLeftOutByOption = "left out by --without";

/// Adds what lets a later run repeat this one's programs, and compare each.
void add_records(Json& report, const engines::Engine& engine,
                 const engines::ConformOptions& options, const engines::ConformResult& result);

}  // namespace loopcheck::cli
