#pragma once

#include <string>
#include <vector>

#include "model/run.hpp"

namespace loopcheck {

using Lines = std::vector<std::string>;

/// What an engine printed, and whose each line is.
struct EngineLog {
  enum class Origin : std::uint8_t {
    /// As far as can be told.
    Program,
    /// It is the whole of a log of the pinned run.
    KnownLog,
    /// The program's stderr, a warning or stack trace of Node's, or a stray blank line.
    Noise,
    /// Nothing in the program could print it.
    Foreign,
  };

  /// For lines that are known to come from the program's console.log.
  EngineLog(Lines printed) : lines(std::move(printed)), origins(lines.size()) {}
  /// For text as it was copied from a terminal. Colours and trailing space are taken off, unless
  /// the program prints some itself.
  EngineLog(Lines copied, const Program& program, const Run& pinned);

  Lines lines;
  std::vector<Origin> origins;
};

/// Follows one run along an engine's log.
///
/// Noise is passed over, an engine's own error messages may say anything, and objects may be laid
/// out in any way. A matcher that `guesses` also passes over foreign lines, and takes any text for
/// an object. So if only that one matches, nothing is proved either way.
class LogMatcher {
 public:
  LogMatcher(const EngineLog& log, bool guesses) : log_(log), guesses_(guesses) {
    add_place(0);
    places_.swap(next_places_);
  }

  /// Returns false if the engine's log does not go on like that.
  bool follow(const Logged& log);

  bool is_at_end() const { return place() == log_.lines.size(); }
  /// The index of the first line of the engine's log that is not accounted for.
  std::size_t place() const { return places_.back(); }
  /// How many of the run's own lines were matched.
  std::size_t lines_followed() const { return lines_followed_; }
  /// The run's line that was not matched, if there was one.
  const std::optional<std::string>& unmatched() const { return unmatched_; }

 private:
  void add_place(std::size_t place);
  /// Each of these adds the places that the text can lead to from `from`.
  void follow_layout(std::string_view text, std::size_t from);
  void follow_gap(std::string_view text, std::string_view gap, std::size_t from,
                  std::size_t most_lines);
  bool advance();

  const EngineLog& log_;
  bool guesses_;
  /// Where in the engine's log the run may be, in ascending order.
  std::vector<std::size_t> places_;
  std::vector<std::size_t> next_places_;
  std::size_t lines_followed_ = 0;
  std::optional<std::string> unmatched_;
};

}  // namespace loopcheck
