#include "engines/observed.hpp"

#include <nlohmann/json.hpp>

#include "model/text.hpp"

namespace loopcheck::engines {
namespace {

/// A record is this and a JSON array, up to the end of the line.
constexpr char kRecordMark = '\x1e';

}  // namespace

Pace HarnessReader::read(std::string_view output) {
  const auto progress = [this] { return programs.size() + probed.size() + (is_ready ? 1 : 0); };
  const std::size_t steps = progress();
  while (!output.empty()) {
    if (partial_.empty()) output.remove_prefix(std::min(output.find(kRecordMark), output.size()));
    const std::size_t end = output.find('\n');
    partial_ += output.substr(0, end);
    if (end == std::string_view::npos) break;
    output.remove_prefix(end + 1);
    try {
      if (partial_.size() > 1 && partial_[1] == '[') take(std::string_view(partial_).substr(1));
    } catch (const nlohmann::json::exception&) {
      is_garbled = true;
    }
    partial_.clear();
    ++records_;
    if (ran_away()) return Pace::Runaway;
  }
  return progress() > steps ? Pace::Advanced : Pace::Same;
}

void HarnessReader::take(std::string_view record) {
  const auto fields = nlohmann::json::parse(record);
  const std::string kind = fields.at(0);
  if (kind == "probe") {
    probed = fields.at(1).dump();
  } else if (kind == "ready") {
    is_ready = true;
  } else if (kind == "begin") {
    if (!programs.empty()) first_timer_ += programs.back().timers.size();
    if (fields.size() > 2) first_timer_ = 0;
    programs.push_back({.ran_as_script = fields.size() > 1 && fields[1] == true});
    records_ = 0;
  } else if (programs.empty()) {
    return;
  } else if (kind == "log") {
    // The program's number, where -1 stands for the last to begin.
    Lines& lines = programs[std::min(fields.at(1).get<std::size_t>(), programs.size() - 1)].lines;
    for (std::string& line : split_lines(fields.at(2).get<std::string>() + '\n'))
      lines.push_back(std::move(line));
  } else if (kind == "stray") {
    programs.back().got_a_stray_error = true;
  } else if (kind == "end") {
    programs.back().end = End::Finished;
  } else if (kind == "advance") {
    advancing_to_ = fields.at(1);
  } else if (kind == "advanced") {
    for (ObservedTimer& timer : programs.back().timers) {
      if (timer.moments.empty()) timer.waited_through = advancing_to_;
    }
    advancing_to_.reset();
  } else if (kind == "start") {
    programs.back().timers.push_back({string_to_number(to_utf16(fields.at(2).get<std::string>())),
                                      fields.at(5),
                                      {fields.at(3), fields.at(4)},
                                      fields.at(6),
                                      fields.at(7) != "number"});
  } else if (kind == "fire" || kind == "refresh") {
    const std::size_t timer = fields.at(1).get<std::size_t>() - first_timer_;
    if (timer < programs.back().timers.size())
      programs.back().timers[timer].moments.push_back(
          {fields.at(2), kind == "refresh", advancing_to_});
  }
}

}  // namespace loopcheck::engines
