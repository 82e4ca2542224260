#include "properties/oracles/engine_log.hpp"

#include <algorithm>
#include <set>

#include "model/text.hpp"

namespace loopcheck {
namespace {

using Origin = EngineLog::Origin;

bool is_letter(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalpha(byte) != 0 || byte >= 0x80;
}
bool is_in_word(char character) {
  return is_letter(character) || std::isdigit(static_cast<unsigned char>(character)) != 0 ||
         character == '.' || character == '-' || character == '_';
}

/// The words and brackets, each with a space after it.
std::string content_of(std::string_view text) {
  std::string content;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_bracket = std::string_view("[]{}").find(text[at]) != std::string_view::npos;
    if (!is_bracket && !is_in_word(text[at])) continue;
    content += text[at];
    if (is_bracket || at + 1 == text.size() || !is_in_word(text[at + 1])) content += ' ';
  }
  return content;
}

std::string layout_of(std::string text) {
  std::erase_if(text, is_in_word);
  return text;
}

std::string without_colours(std::string_view line) {
  std::string plain;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t end = line.substr(at).starts_with("\x1b[")
                                ? line.find_first_not_of("0123456789;", at + 2)
                                : std::string_view::npos;
    if (end != std::string_view::npos && line[end] == 'm') {
      at = end;
    } else {
      plain += line[at];
    }
  }
  return plain;
}

/// All that a program's output can be made of: its strings, and the texts of other values.
class Vocabulary {
 public:
  Vocabulary(const Program& program, const Lines& printed) {
    learn(
        "undefined null true false NaN Infinity e object function string number boolean status "
        "fulfilled rejected value reason Error TypeError RangeError ReferenceError AggregateError "
        "0123456789.,:+-'[]{}");
    for (const NodeId id : program.walk(program.root)) {
      if (program[id].kind == Kind::String) learn(to_utf8(program.text(id)));
    }
    for (const std::string& line : printed) learn(line);
  }

  bool can_make(std::string_view line) const {
    return all_pieces(line, [&](std::string_view piece) { return is_made_of_pieces(piece); });
  }

 private:
  /// A piece is a run of letters, or any other single character.
  template <class Test>
  static bool all_pieces(std::string_view text, Test test) {
    while (!text.empty()) {
      const auto letters = std::ranges::find_if_not(text, is_letter) - text.begin();
      const std::size_t length = std::max<std::size_t>(static_cast<std::size_t>(letters), 1);
      if (!test(text.substr(0, length))) return false;
      text.remove_prefix(length);
    }
    return true;
  }

  void learn(std::string_view text) {
    all_pieces(text, [&](std::string_view piece) { return pieces_.emplace(piece), true; });
  }

  // Strings may have been joined with nothing between them.
  bool is_made_of_pieces(std::string_view word) const {
    constexpr std::size_t kLongestPart = 32;
    if (pieces_.contains(word)) return true;
    std::vector<bool> starts_a_part(word.size() + 1);
    starts_a_part[0] = true;
    for (std::size_t start = 0; start < word.size(); ++start) {
      for (std::size_t length = 1;
           starts_a_part[start] && length <= std::min(kLongestPart, word.size() - start);
           ++length) {
        if (pieces_.contains(word.substr(start, length))) starts_a_part[start + length] = true;
      }
    }
    return starts_a_part.back();
  }

  std::set<std::string, std::less<>> pieces_;
};

bool is_from_node_itself(std::string_view line) {
  const std::string_view text = line.substr(std::min(line.find_first_not_of(' '), line.size()));
  return (text.size() < line.size() && text.starts_with("at ")) || line.starts_with("(node:") ||
         line.starts_with("(Use `node ") || line.starts_with("Timeout duration was set to");
}

/// Where Node's report of a fatal error begins: the place, that line of code, and a mark under it.
std::size_t start_of_fatal_report(const Lines& lines) {
  for (std::size_t at = lines.size(); at > 2; --at) {
    const std::string& mark = lines[at - 1];
    if (mark.ends_with('^') && mark.find_first_not_of(" \t^") == std::string::npos &&
        lines[at - 3].find(':') != std::string::npos)
      return at - 3;
  }
  return lines.size();
}

}  // namespace

EngineLog::EngineLog(Lines copied, const Program& program, const Run& pinned)
    : EngineLog(std::move(copied)) {
  const Lines printed = pinned.trace.lines();
  const auto prints = [&](auto test) { return std::ranges::any_of(printed, test); };
  const bool has_colours =
      prints([](const std::string& line) { return line != without_colours(line); });
  const bool has_trailing_space =
      prints([](const std::string& line) { return line.ends_with(' ') || line.ends_with('\t'); });
  const bool has_blanks = prints([](const std::string& line) { return line.empty(); });
  for (std::string& line : lines) {
    if (!has_colours) line = without_colours(line);
    if (!has_trailing_space) line.erase(line.find_last_not_of(" \t") + 1);
  }

  const Vocabulary vocabulary(program, printed);
  const std::set<std::string_view> logs(pinned.trace.logs.begin(), pinned.trace.logs.end());
  std::set<std::string> diagnostics;
  for (const std::string& diagnostic : pinned.diagnostics) {
    for (std::string& line : split_lines(diagnostic)) diagnostics.insert(std::move(line));
  }
  const std::size_t fatal_report =
      pinned.ending == Ending::Uncaught ? start_of_fatal_report(lines) : lines.size();
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string& line = lines[at];
    if (at >= fatal_report || diagnostics.contains(line) || (line.empty() && !has_blanks)) {
      origins[at] = Origin::Noise;
    } else if (logs.contains(line)) {
      origins[at] = Origin::KnownLog;
    } else if (!vocabulary.can_make(line)) {
      origins[at] = is_from_node_itself(line) ? Origin::Noise : Origin::Foreign;
    }
  }
  if (!has_blanks) return;
  for (std::size_t at = 0; !printed.front().empty() && at < lines.size() && lines[at].empty(); ++at)
    origins[at] = Origin::Noise;
  for (std::size_t at = lines.size(); !printed.back().empty() && at > 0 && lines[at - 1].empty();
       --at)
    origins[at - 1] = Origin::Noise;
}

void LogMatcher::add_place(std::size_t place) {
  if (!next_places_.empty() && next_places_.back() == place) return;
  next_places_.push_back(place);
  while (place < log_.lines.size() && (log_.origins[place] == Origin::Noise ||
                                       (guesses_ && log_.origins[place] == Origin::Foreign)))
    next_places_.push_back(++place);
}

bool LogMatcher::advance() {
  if (next_places_.empty()) return false;
  std::ranges::sort(next_places_);
  places_.assign(next_places_.begin(), std::unique(next_places_.begin(), next_places_.end()));
  next_places_.clear();
  return true;
}

void LogMatcher::follow_layout(std::string_view text, std::size_t from) {
  const std::string content = content_of(text);
  for (std::string_view rest = content; from < log_.lines.size();) {
    const std::string part = content_of(log_.lines[from++]);
    if (!rest.starts_with(part)) return;
    rest.remove_prefix(part.size());
    if (rest.empty()) return add_place(from);
  }
}

void LogMatcher::follow_gap(std::string_view text, std::string_view gap, std::size_t from,
                            std::size_t most_lines) {
  const std::string_view before =
      text.substr(0, static_cast<std::size_t>(gap.begin() - text.begin()));
  const std::string_view after = text.substr(before.size() + gap.size());
  std::string joined;
  for (std::size_t at = from; at < std::min(from + most_lines, log_.lines.size()); ++at) {
    if (log_.origins[at] == Origin::KnownLog && !log_.lines[at].empty()) return;
    joined.append(at == from ? "" : "\n").append(log_.lines[at]);
    if (joined.size() >= before.size() + after.size() && joined.starts_with(before) &&
        joined.ends_with(after))
      add_place(at + 1);
  }
}

bool LogMatcher::follow(const Logged& log) {
  const Lines lines = split_lines(std::string(log.text) + '\n');
  std::size_t message_start = log.text.size();
  std::size_t message_end = 0;
  for (const std::string& message : log.engine_messages) {
    const std::size_t first = log.text.find(message);
    if (first == std::string_view::npos) continue;
    message_start = std::min(message_start, first);
    message_end = std::max(message_end, log.text.rfind(message) + message.size());
  }

  if (log.objects.empty() && message_end == 0) {
    return std::ranges::all_of(lines, [&](const std::string& line) {
      for (const std::size_t from : places_) {
        if (from < log_.lines.size() && log_.lines[from] == line) add_place(from + 1);
      }
      if (advance()) return ++lines_followed_ > 0;
      unmatched_ = line;
      return false;
    });
  }

  constexpr std::size_t kMostLinesOfAnObject = 100;
  for (const std::size_t from : places_) {
    if (from == log_.lines.size()) continue;
    if (std::ranges::mismatch(lines, std::span(log_.lines).subspan(from)).in1 == lines.end())
      add_place(from + lines.size());
    if (message_end != 0)
      follow_gap(log.text, log.text.substr(message_start, message_end - message_start), from,
                 lines.size());
    if (log.objects.empty()) continue;
    follow_layout(log.text, from);
    // An object that is laid out as Node does it, with other contents, is another object.
    if (guesses_ && (lines.size() > 1 || layout_of(lines[0]) != layout_of(log_.lines[from]) ||
                     layout_of(std::string(log.objects)).find_first_of("[{") == std::string::npos))
      follow_gap(log.text, log.objects, from, lines.size() + kMostLinesOfAnObject);
  }
  if (!advance()) {
    unmatched_ = lines[0];
    return false;
  }
  lines_followed_ += lines.size();
  return true;
}

}  // namespace loopcheck
