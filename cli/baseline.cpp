#include "cli/baseline.hpp"

#include <fmt/format.h>

#include "model/syntax/parse.hpp"
#include "model/text.hpp"
#include "properties/campaign/source_file.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

constexpr std::size_t kMaxBaselineBytes = std::size_t{256} << 20;

/// Format 1 has it only in the explanation's words.
std::optional<Symptom> symptom_beyond_the_log(const Json& entry) {
  if (entry.contains("symptom")) {
    const std::optional<Symptom> symptom = symptom_named(entry.at("symptom").get<std::string>());
    return symptom >= Symptom::EarlyTimer ? symptom : std::nullopt;
  }
  constexpr std::array<std::pair<std::string_view, Symptom>, 6> kOpenings{
      {{"a timer that had to wait", Symptom::EarlyTimer},
       {"the process did not end", Symptom::Hang},
       {"the page stopped answering", Symptom::Hang},
       {"the process was killed", Symptom::Crash},
       {"the browser died", Symptom::Crash},
       {"the process ended with exit code", Symptom::Exit}}};
  for (const auto& [opening, symptom] : kOpenings) {
    if (entry.value("explanation", "").starts_with(opening)) return symptom;
  }
  return std::nullopt;
}

template <class Found>
auto known(const Json& name, const char* what, Found find) {
  const auto found = find(name.get<std::string>());
  if (!found) throw std::invalid_argument(fmt::format("unknown {} {}", what, name.dump()));
  return *found;
}

}  // namespace

BaselineFile::BaselineFile(const std::string& path) {
  if (path.empty()) return;
  const SourceFile file = SourceFile::read(path, kMaxBaselineBytes);
  name_ = file.name;
  const std::string text = to_utf8(file.checked([&] { return decode_text_file(file.bytes); }));
  try {
    read(Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > 32) throw std::invalid_argument("it is nested too deeply");
      return true;
    }));
  } catch (const std::exception& error) {
    throw UsageError(
        fmt::format("{}: error: {}; a baseline is the output of `loopcheck conform --json`", name_,
                    error.what()));
  }
}

void BaselineFile::read(const Json& document) {
  const int format = document.value("format", 1);
  if (format < 1 || format > kReportFormat)
    throw std::invalid_argument("this loopcheck does not know its format");
  engine_ = document.at("engine");
  has_runtime_ = document.contains("runtime");
  const Command words = split_words(engine_);
  runtime_ = document.value(
      "runtime", words.empty() ? "" : std::filesystem::path(words[0]).filename().string());
  profile_ = known(document.at("profile"), "profile", profile_named);
  profile_was_chosen_ = document.value("profile_was_chosen", false);
  strict_ = document.value("strict", false);
  for (const Json& list : {document.at("failures"), document.value("accepted", Json::array())}) {
    for (Json entry : list) {
      const Json variants = entry.value("variants", Json::array());
      entry.erase("variants");
      read_finding(entry);
      for (const Json& variant : variants) read_finding(variant);
    }
  }
  if (format == 1) return;

  for (const Json& entry : document.at("records")) {
    baseline_.records[entry.at("digest")] = {entry.at("index"), entry.at("digest"),
                                             entry.at("departure"), entry.value("finding", ""),
                                             entry.value("undecided", false)};
  }
  if (!document.contains("generated")) return;
  for (const auto& [name, reason] : document.at("left_out").items())
    left_out_[known(name, "feature", feature_named)] = reason;
  const Json& generated = document.at("generated");
  workload_ = {.seed = document.at("seed"),
               .programs = generated.at("programs").get<std::uint64_t>(),
               .shard = {generated.at("shard"), generated.at("shards")}};
  if (workload_->shard.index >= workload_->shard.count)
    throw std::invalid_argument("its shard is not valid");
  programs_digest_ = generated.at("digest");
  baseline_.not_run = generated.at("not_run").get<std::set<std::uint64_t>>();
}

void BaselineFile::read_finding(const Json& entry) {
  try {
    KnownFinding finding{{parse(entry.at("program").get<std::string>()), *profile_,
                          entry.value("module", false) ? Entry::Module : Entry::Script},
                         known(entry.at("rule"), "rule", rule_named),
                         entry.at("actual"),
                         symptom_beyond_the_log(entry),
                         entry.contains("after_programs") || entry.value("intermittent", false)};
    require_profile(compile(finding.test.program, finding.test.entry), *profile_);
    baseline_.findings.push_back(std::move(finding));
    findings.push_back(entry);
  } catch (const InputError& error) {
    throw std::invalid_argument(fmt::format("the program of finding {} is not valid: {}",
                                            findings.size() + 1, error.what()));
  }
}

void BaselineFile::fill_in(const EngineOptions& options, Workload& workload) const {
  if (!workload_) return;
  if (!workload.generator.profile && profile_was_chosen_) workload.generator.profile = profile_;
  if (!options.has_seed) workload.seed = workload_->seed;
  if (!options.has_amount && workload_->programs > 0) workload.programs = workload_->programs;
  if (!options.has_shard) workload.shard = workload_->shard;
}

void BaselineFile::require_same(const Engine& engine) const {
  if (name_.empty()) return;
  // Format 1 has only the name that the user gave.
  const bool is_same = runtime_ == engine.runtime || (!has_runtime_ && engine_ == engine.name);
  if (!is_same) {
    throw UsageError(fmt::format(
        "{}: error: this baseline is for {}, and the engine is {}; make one for it with --json",
        name_, printable(runtime_), printable(engine.runtime)));
  }
  if (profile_ != engine.profile) {
    throw UsageError(fmt::format(
        "{}: error: this baseline is for the {} profile, and the engine is judged as {}", name_,
        name_of(*profile_), name_of(engine.profile)));
  }
}

void BaselineFile::leave_out_the_same(Engine& engine, bool takes_new_features) const {
  for (const auto& [feature, reason] : left_out_) {
    if (reason == kLeftOutByOption) engine.left_out.emplace(feature, reason);
    if (!takes_new_features) engine.left_out.emplace(feature, "left out by the baseline");
  }
}

std::vector<std::string_view> BaselineFile::features_lost_by(const Engine& engine) const {
  std::vector<std::string_view> lost;
  for (const auto& [feature, reason] : engine.left_out) {
    if (workload_ && engine.unavailable.has(feature) && !left_out_.contains(feature))
      lost.push_back(info_of(feature).name);
  }
  return lost;
}

Baseline BaselineFile::for_run(const Engine& engine, const Workload& workload, bool strict) const {
  Baseline baseline = baseline_;
  if (workload_ && workload.seed == workload_->seed && strict == strict_ &&
      digest_of_programs(engine, workload, strict, *workload_->programs) == programs_digest_)
    baseline.programs = *workload_->programs;
  return baseline;
}

void add_records(Json& report, const Engine& engine, const ConformOptions& options,
                 const ConformResult& result) {
  if (options.programs.empty()) {
    const Workload& workload = options.workload;
    const bool is_whole =
        workload.programs && result.programs == workload.shard.share_of(*workload.programs);
    const std::uint64_t count = is_whole ? *workload.programs : result.end_index;
    report["generated"] = {{"programs", count},
                           {"shard", workload.shard.index},
                           {"shards", workload.shard.count},
                           {"not_run", result.not_run},
                           {"digest", digest_of_programs(engine, workload, options.strict, count)}};
  }
  report["records"] = Json::array();
  for (const Record& record : result.records) {
    Json& entry = report["records"].emplace_back(
        Json{{"index", record.index}, {"digest", record.digest}, {"departure", record.departure}});
    if (!record.finding.empty()) entry["finding"] = record.finding;
    if (record.is_undecided) entry["undecided"] = true;
  }
}

}  // namespace loopcheck::cli
