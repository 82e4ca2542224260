#include "engines/observed.hpp"

#include <nlohmann/json.hpp>

#include "model/text.hpp"

namespace loopcheck::engines {

std::vector<Observed> read_harness_output(std::string_view output) {
  std::vector<Observed> programs;
  // A batch numbers its timers across programs.
  std::size_t first_timer = 0;
  for (std::string& line : split_lines(output)) {
    const auto record = line.starts_with(kRecordMark)
                            ? nlohmann::json::parse(line.substr(1), nullptr, false)
                            : nlohmann::json();
    if (!record.is_array() || record.empty()) {
      // What comes before the first program is the preload's.
      if (!programs.empty()) programs.back().lines.push_back(std::move(line));
    } else if (record[0] == "begin") {
      if (!programs.empty()) first_timer += programs.back().timers.size();
      programs.emplace_back();
    } else if (programs.empty()) {
      continue;
    } else if (record[0] == "end") {
      programs.back().end = End::Finished;
    } else if (record[0] == "start") {
      programs.back().timers.push_back({string_to_number(to_utf16(record.at(2).get<std::string>())),
                                        record.at(5),
                                        {record.at(3), record.at(4)}});
    } else if (record[0] == "fire") {
      const std::size_t timer = record.at(1).get<std::size_t>() - first_timer;
      if (timer < programs.back().timers.size())
        programs.back().timers[timer].fired_at.push_back(record.at(2));
    }
  }
  return programs;
}

}  // namespace loopcheck::engines
