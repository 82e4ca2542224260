#pragma once

#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "properties/oracles/permitted.hpp"

// The pieces that several commands' reports are made of.
namespace loopcheck::cli {

using Json = nlohmann::ordered_json;

std::string to_text(const Json& document);
void print_json(const Json& document);

/// `1,234,567`
std::string grouped(std::uint64_t number);
/// The text as one word of a shell command.
std::string shell_word(const std::string& text);
/// Cut or padded to a number of terminal columns.
std::string in_column(std::string_view text, std::size_t width);

/// The rule's id and level, and what it says, for the head of a failure.
std::string describe_rule(Rule rule);
std::string numbered_listing(std::string_view source);
inline constexpr std::size_t kRowsAround = 4;

struct Column {
  std::string_view heading;
  std::span<const std::string> rows;
};
/// The rows around the marked one.
std::string side_by_side(Column left, Column right, std::size_t marked);
/// Starts kRowsAround before the event, or at the first.
std::vector<std::string> events_around(const Trace& trace, std::size_t at);
/// Both traces side by side, around the point where they part.
std::string parting_traces(const Trace& expected, const Trace& actual, std::size_t fault_at,
                           std::string_view actual_name);

std::string_view label_of(Verdict verdict);
ExitCode exit_code_of(Verdict verdict);

/// What an engine printed when it ran the program.
EngineLog read_log(const std::string& path, const LoadedProgram& loaded, const Run& pinned);

/// The search that `check`, `orders` and `explain` make. Its time starts now.
SearchOptions search_options(const ProgramOptions& options, const Leniency& leniency);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A line on stderr that is rewritten in place, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  bool is_due() const;
  void show(std::string_view text);
  /// Prints lines that stay, also where there is no terminal.
  void interrupt(std::string_view lines) const;

 private:
  bool on_terminal_;
  Stopwatch since_shown_;
};

}  // namespace loopcheck::cli
