#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/report.hpp"

namespace loopcheck::cli {
namespace {

std::vector<std::string_view> names_in(ProfileSet profiles) {
  std::vector<std::string_view> names;
  for (const Profile profile : kProfiles) {
    if (profiles.has(profile)) names.push_back(name_of(profile));
  }
  return names;
}

}  // namespace

int rules(bool json) {
  Json rows = Json::array();
  if (!json)
    fmt::print("{:<30}{:<23}{:<6}{:<12}{}\n", "rule", "profile", "force", "level", "source");
  for (const RuleInfo& info : rule_catalogue()) {
    const std::vector<std::string_view> profiles = names_in(info.profiles);
    Json row{{"id", info.id},
             {"profile", profiles[0]},
             {"profiles", profiles},
             {"force", name_of(info.force)},
             {"level", name_of(info.level)},
             {"source", info.source},
             {"summary", info.summary}};
    if (!info.waiver.empty()) row["waiver"] = info.waiver;
    if (!info.corpus_only.empty()) row["corpus_only"] = info.corpus_only;
    rows.push_back(row);
    if (json) continue;
    std::string where(profiles[0]);
    for (std::size_t index = 1; index < profiles.size() && info.profiles != kEverywhere; ++index)
      where.append(",").append(profiles[index]);
    fmt::print("{:<30}{:<23}{:<6}{:<12}{}\n", info.id, where, name_of(info.force),
               name_of(info.level), info.source);
  }
  if (json) print_json({{"rules", rows}});
  return kPass;
}

}  // namespace loopcheck::cli
