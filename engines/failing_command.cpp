#include "engines/failing_command.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "model/case_file.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck::engines {
namespace {

using Seconds = std::chrono::duration<double>;

bool is_alphanumeric(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0;
}

/// Drops paths, and words that start with a digit: lines, addresses, process numbers and times.
std::string without_places(const std::string& line) {
  std::string kept;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    if (word.find('/') != std::string::npos) continue;
    bool in_number = false;
    for (std::size_t at = 0; at < word.size(); ++at) {
      if (at == 0 || !is_alphanumeric(word[at - 1]) || !is_alphanumeric(word[at]))
        in_number = std::isdigit(static_cast<unsigned char>(word[at])) != 0;
      if (!in_number) kept += word[at];
    }
    kept += ' ';
  }
  return kept;
}

bool names_an_error(std::string line) {
  for (char& letter : line)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  constexpr std::array kWords{"error", "exception", "assert",   "panic", "fatal",
                              "abort", "fail",      "uncaught", "broken"};
  return std::ranges::any_of(
      kWords, [&](const char* word) { return line.find(word) != std::string::npos; });
}

/// Engines quote the program around an error, each with a line number or an indent of its own.
bool quotes_the_program(std::string_view line, std::string_view source) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t0123456789|>"), line.size()));
  return line.find_first_of("(){};=") != std::string_view::npos &&
         source.find(line) != std::string_view::npos;
}

/// The first line that names an error. Without one, and with `or_all`, all that is said.
std::string message_in(std::string_view printed, std::string_view source, bool or_all) {
  std::string all;
  for (const std::string& line : split_lines(printed)) {
    const std::string words = without_places(line);
    if (quotes_the_program(line, source) || words.starts_with("at ") ||
        words.starts_with("(Use `node") || std::ranges::none_of(words, is_alphanumeric))
      continue;
    if (names_an_error(words)) return words;
    if (or_all && all.find(words) == std::string::npos) all += words;
  }
  return all;
}

}  // namespace

std::optional<FailingCommand::Failure> FailingCommand::run(const TestCase& test, Seconds waits) {
  // The first two runs, on an empty program and on the whole one, show how long the command takes.
  constexpr std::array kFirstLimits{Seconds(60), Seconds(10)};
  const Seconds limit =
      timeout_.value_or((runs_ < 2 ? kFirstLimits[runs_] : Seconds(2)) + 3 * longest_run_ + waits);
  ++runs_;

  const std::string source = write_case("", {.profile = test.profile}, print(test.program));
  const std::string file =
      folder_.write(test.entry == Entry::Module ? "case.mjs" : "case.js", source);
  std::string output;
  const auto keep = [&](std::string_view part) {
    output += part;
    return Pace::Same;
  };
  const auto start = std::chrono::steady_clock::now();
  const Finished process =
      run_to_end(fill_in(command_, "{}", file), folder_,
                 {std::chrono::ceil<std::chrono::milliseconds>(limit), interrupted_, keep});
  errors_ = process.errors;
  if (!process.status) return Failure{};
  longest_run_ = std::max<Seconds>(longest_run_, std::chrono::steady_clock::now() - start);
  if (process.status == 0) return std::nullopt;
  return Failure{process.status, errors_.empty() ? message_in(output, source, false)
                                                 : message_in(errors_, source, true)};
}

}  // namespace loopcheck::engines
