#include "model/case_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/syntax/lexer.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

/// A line goes in quotes if an editor might trim it, or if it would not stay within a comment.
std::string expected_text(const std::string& line) {
  const std::u16string text = to_utf16(line);
  const bool is_plain = !text.empty() && trim(text) == text && text[0] != '"' &&
                        std::ranges::none_of(text, [](char16_t unit) {
                          return unit < ' ' || unit == 0x2028 || unit == 0x2029;
                        });
  return is_plain ? line : string_literal(text);
}

std::string expected_line(std::u16string_view text, Position position) {
  if (!text.starts_with(u'"')) return to_utf8(text);
  try {
    Lexer lexer(text);
    const Token literal = lexer.next();
    if (lexer.next().kind == TokenKind::End) return to_utf8(literal.text);
  } catch (const InputError& error) {
    throw InputError(position, error.what());
  }
  throw InputError(position,
                   "an expected line that starts with a quote has to be one string literal");
}

/// The edits that turn one word into the other. Swapping two neighbours is one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& cell = table[row][column] = row + column;
      if (row == 0 || column == 0) continue;
      cell = std::min({table[row - 1][column] + 1, table[row][column - 1] + 1,
                       table[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1)});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] &&
          from[row - 2] == to[column - 1])
        cell = std::min(cell, table[row - 2][column - 2] + 1);
    }
  }
  return table.back().back();
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Other tools have `// @` comments too, so only one that is close to ours is taken for a slip.
/// With a value that fits, it may be further off.
std::optional<std::string_view> directive_meant_by(std::string name, const std::string& value) {
  constexpr std::size_t kLongestSlip = 16;
  if (name.size() > kLongestSlip) name.resize(kLongestSlip);
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const std::array<std::pair<std::string_view, bool>, 5> known{
      {{"expect", false},
       {"profile", profile_named(value).has_value()},
       {"rule", rule_named(value).has_value()},
       {"exit", is_number(value)},
       {"click", value.find(" at ") != std::string::npos}}};
  for (const auto& [directive, value_fits] : known) {
    const bool starts_alike =
        name.starts_with(directive) &&
        (value_fits || directive == "expect" || name.find_first_of(":=") == directive.size());
    const bool takes_any_value = directive == "expect" || directive == "profile";
    const std::size_t most_edits = value_fits ? 2 : static_cast<std::size_t>(takes_any_value);
    if (starts_alike || edit_distance(name, directive) <= most_edits) return directive;
  }
  if (is_number(value) && edit_distance(name, "format") <= 1) return "format";
  return std::nullopt;
}

void apply(Directives& directives, std::u16string_view name, std::u16string_view text,
           Position position) {
  const std::string value = to_utf8(text);
  if (name == u"expect") {
    directives.expected.push_back(expected_line(text, position));
  } else if (name == u"profile") {
    directives.profile = profile_named(value);
    if (!directives.profile) {
      throw InputError(
          position,
          fmt::format("unknown profile `{}`; use ecmascript, browser, node or core", value));
    }
  } else if (name == u"rule") {
    const std::optional<Rule> rule = rule_named(value);
    if (!rule)
      throw InputError(position,
                       fmt::format("unknown rule `{}`; `loopcheck rules` lists them", value));
    directives.rules.push_back(*rule);
  } else if (name == u"exit") {
    if (value.empty() || value.size() > 3 ||
        value.find_first_not_of("0123456789") != std::string::npos || std::stoi(value) > 255)
      throw InputError(position, "the exit code has to be a number from 0 to 255");
    directives.exit_code = std::stoi(value);
  } else if (name == u"format") {
    // Prettier's pragma has the same name, and no value.
    if (value.empty() || value == std::to_string(kCaseFormat)) return;
    throw InputError(
        position,
        fmt::format("this case is in format {}, and this loopcheck reads format {}; upgrade it",
                    value, kCaseFormat));
  } else if (const auto meant = directive_meant_by(to_utf8(name), value);
             meant && name != u"click") {
    throw InputError(position, fmt::format("unknown directive `@{}`; did you mean `@{}`?",
                                           to_utf8(name), *meant));
  }
}

}  // namespace

Directives read_directives(std::string_view source) {
  const std::u16string text = decode_text_file(source);
  Directives directives;
  std::u16string_view rest = text;
  for (std::uint32_t number = 1; !rest.empty(); ++number) {
    const std::size_t length = std::min(rest.find(u'\n'), rest.size() - 1) + 1;
    std::u16string_view line = trim(rest.substr(0, length));
    rest.remove_prefix(length);
    if (!line.starts_with(u"//")) continue;
    line = trim(line.substr(2));
    if (!line.starts_with(u'@')) continue;
    const auto name_end =
        static_cast<std::size_t>(std::ranges::find_if(line, is_space) - line.begin());
    apply(directives, line.substr(1, name_end - 1), trim(line.substr(name_end)), {number, 1});
  }
  return directives;
}

std::string write_case(std::string_view description, const Directives& directives,
                       std::string_view program) {
  std::string text;
  for (const std::string& line : split_lines(description)) {
    // It may hold a user's text, which has to stay a comment and must not become a directive.
    const bool is_directive = trim(to_utf16(line)).starts_with(u'@');
    text += "// " + (is_directive ? string_literal(to_utf16(line)) : expected_text(line)) + '\n';
  }
  if (directives.profile) text += fmt::format("// @profile {}\n", name_of(*directives.profile));
  for (const Rule rule : directives.rules) text += fmt::format("// @rule {}\n", name_of(rule));
  text += program;
  for (const std::string& line : directives.expected)
    text += "// @expect " + expected_text(line) + '\n';
  if (directives.exit_code != 0) text += fmt::format("// @exit {}\n", directives.exit_code);
  return text;
}

}  // namespace loopcheck
