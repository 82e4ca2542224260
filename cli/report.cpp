#include "cli/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/syntax/parse.hpp"
#include "model/text.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/oracles/blame.hpp"

namespace loopcheck::cli {

namespace {

/// Tells apart the callbacks that one line has made.
std::string ordinal_of(const Trace& trace, const Event& event) {
  if (event.kind != EventKind::Enqueue && event.kind != EventKind::Begin &&
      event.kind != EventKind::End)
    return "";
  const auto is_alike = [&work = trace.works[event.work]](const Work& other) {
    return other.api == work.api && other.line == work.line;
  };
  if (std::ranges::count_if(trace.works, is_alike) == 1) return "";
  return fmt::format(" #{}",
                     std::ranges::count_if(std::span(trace.works).first(event.work + 1), is_alike));
}

}  // namespace

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print_json(const Json& document) { fmt::print("{}", to_text(document)); }

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char character) {
    return std::isalnum(character) != 0 ||
           std::string_view("-_./,=:@+").find(static_cast<char>(character)) !=
               std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char character : text)
    quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

std::string in_column(std::string_view text, std::size_t width) {
  std::u16string shown = to_utf16(printable(text.substr(0, 8 * width)));
  std::ranges::replace_if(shown, [](char16_t unit) { return unit == '\n' || unit == '\t'; }, u' ');
  if (display_width(shown) > width) {
    while (display_width(shown) >= width || is_lead_surrogate(shown.back())) shown.pop_back();
    shown += u'…';
  }
  return to_utf8(shown) + std::string(width - display_width(shown), ' ');
}

std::string describe_rule(Rule rule) {
  const RuleInfo& info = info_of(rule);
  return fmt::format("{} ({})\n  {}\n  Source: {}\n", info.id, name_of(info.level), info.summary,
                     info.source);
}

std::string numbered_listing(std::string_view source) {
  std::string listing;
  for (std::size_t number = 1; const std::string& line : split_lines(source))
    listing += fmt::format("{:5} | {}\n", number++, printable(line));
  return listing;
}

std::string side_by_side(Column left, Column right, std::size_t marked) {
  constexpr std::size_t kWidth = 48;
  const auto line = [](std::string_view mark, std::string_view first, std::string_view second) {
    std::string text =
        fmt::format("{} {} {}", mark, in_column(first, kWidth), in_column(second, kWidth));
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  const auto cell = [](Column column, std::size_t row) {
    return row < column.rows.size() ? column.rows[row] : "";
  };
  std::string table = line(" ", left.heading, right.heading);
  const std::size_t end =
      std::min(marked + kRowsAround + 1, std::max(left.rows.size(), right.rows.size()));
  for (std::size_t row = marked - std::min(marked, kRowsAround); row < end; ++row)
    table += line(row == marked ? ">" : " ", cell(left, row), cell(right, row));
  return table;
}

std::vector<std::string> events_around(const Trace& trace, std::size_t at) {
  std::vector<std::string> rows;
  for (std::size_t index = at - std::min(at, kRowsAround);
       index <= std::min(at + kRowsAround, trace.events.size()); ++index) {
    rows.push_back(
        index == trace.events.size()
            ? "(end)"
            : fmt::format("{:.2f} ms  {}",
                          static_cast<double>(trace.events[index].time) / kMicrosPerMilli,
                          trace.describe(trace.events[index])) +
                  ordinal_of(trace, trace.events[index]));
  }
  return rows;
}

std::string parting_traces(const Trace& expected, const Trace& actual, std::size_t fault_at,
                           std::string_view actual_name) {
  if (actual.has_only_logs && !expected.has_only_logs)
    return parting_traces(expected.only_logs(), actual, actual.events.size(), actual_name);
  const std::size_t at = first_difference(expected, actual).value_or(fault_at);
  return side_by_side({"reference", events_around(expected, at)},
                      {actual_name, events_around(actual, at)}, std::min(at, kRowsAround));
}

std::string_view label_of(Verdict verdict) {
  if (verdict == Verdict::Inconclusive) return "INCONCLUSIVE";
  return verdict == Verdict::Pass ? "PASS" : "FAIL";
}

ExitCode exit_code_of(Verdict verdict) {
  if (verdict == Verdict::Inconclusive) return kInconclusive;
  return verdict == Verdict::Pass ? kPass : kFail;
}

EngineLog read_log(const std::string& path, const LoadedProgram& loaded, const Run& pinned) {
  constexpr std::size_t kMaxLogBytes = std::size_t{256} << 20;
  const SourceFile log = SourceFile::read(path, kMaxLogBytes);
  constexpr std::ptrdiff_t kMaxLogLines = 4'000'000;
  if (std::ranges::count(log.bytes, '\n') > kMaxLogLines)
    throw UsageError(
        fmt::format("{}: error: the log is over the limit of {} lines", log.name, kMaxLogLines));
  return {split_lines(to_utf8(log.checked([&] { return decode_text_file(log.bytes); }))),
          loaded.program, pinned};
}

SearchOptions search_options(const ProgramOptions& options, const Leniency& leniency) {
  SearchOptions search{
      .strict = leniency.strict, .waivers = leniency.waivers, .limits = options.limits};
  const std::chrono::duration<double> time = options.timeout.value_or(kSearchTime);
  search.budget = static_cast<std::uint64_t>(static_cast<double>(search.budget) *
                                             std::max(time / kSearchTime, 1.0));
  search.deadline =
      std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::milliseconds>(time);
  return search;
}

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressLine::~ProgressLine() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

bool ProgressLine::is_due() const { return on_terminal_ && since_shown_.seconds() >= 0.1; }

void ProgressLine::interrupt(std::string_view lines) const {
  fmt::print(stderr, "{}{}", on_terminal_ ? "\r\x1b[K" : "", lines);
}

void ProgressLine::show(std::string_view text) {
  fmt::print(stderr, "\r\x1b[K{}", text);
  since_shown_ = {};
}

}  // namespace loopcheck::cli
