#include "model/syntax/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "model/text.hpp"

namespace loopcheck {
namespace {

// The first match is the whole token: those that start no other come first, then the longest.
constexpr auto kPunctuators = std::to_array<std::u16string_view>(
    {u"(",  u")",    u";",   u",",   u"{",   u"}",   u"[",   u"]",   u":",   u"~",   u"...",  u".",
     u"=>", u">>>=", u"===", u"!==", u"**=", u"<<=", u">>=", u">>>", u"&&=", u"||=", u"?\?=", u"==",
     u"!=", u"<=",   u">=",  u"&&",  u"||",  u"??",  u"?.",  u"++",  u"--",  u"+=",  u"-=",   u"*=",
     u"/=", u"%=",   u"&=",  u"|=",  u"^=",  u"<<",  u">>",  u"**",  u"<",   u">",   u"+",    u"-",
     u"*",  u"/",    u"%",   u"&",   u"|",   u"^",   u"!",   u"?",   u"="});

constexpr std::u16string_view kLineEnds = u"\n\u2028\u2029";

bool is_digit(char16_t unit) { return unit >= '0' && unit <= '9'; }
bool has_line_end(std::u16string_view text) {
  return text.find_first_of(kLineEnds) != std::u16string_view::npos;
}

}  // namespace

Lexer::Lexer(std::u16string_view source) : rest_(source) {
  if (rest_.starts_with(u"#!")) take_line();
}

std::u16string_view Lexer::take(std::size_t count) {
  const std::u16string_view taken = rest_.substr(0, count);
  for (const char16_t unit : taken) {
    if (unit == '\n') {
      position_ = {position_.line + 1, 1};
    } else if (!is_trail_surrogate(unit)) {
      ++position_.column;
    }
  }
  rest_.remove_prefix(taken.size());
  return taken;
}

std::u16string_view Lexer::take_line() { return take(rest_.find_first_of(kLineEnds)); }

bool Lexer::skip_space_and_comments() {
  bool line_ended = false;
  while (true) {
    const Position start = position_;
    if (is_space(at())) {
      line_ended |= has_line_end(take(1));
    } else if (rest_.starts_with(u"//")) {
      read_click(trim(take_line().substr(2)), start);
    } else if (rest_.starts_with(u"/*")) {
      const std::size_t end = rest_.find(u"*/", 2);
      if (end == std::u16string_view::npos) {
        throw InputError(start, "this comment never ends; close it with */");
      }
      line_ended |= has_line_end(take(end + 2));
    } else {
      return line_ended;
    }
  }
}

void Lexer::read_click(std::u16string_view comment, Position position) {
  if (!comment.starts_with(u"@click")) return;
  std::istringstream words(to_utf8(comment));
  std::string directive;
  std::string target;
  std::string keyword;
  std::string unit;
  std::int32_t millis = 0;
  const bool well_formed = (words >> directive >> target >> keyword >> millis) &&
                           directive == "@click" && keyword == "at" && millis >= 0 &&
                           (!(words >> unit) || (unit == "ms" && !(words >> unit)));
  if (target == "document.body") target = "body";
  if (!well_formed || !is_identifier_name(to_utf16(target))) {
    throw InputError(position,
                     "write a click as `// @click TARGET at MS`, where TARGET is body or a "
                     "top-level variable, and MS is a whole number");
  }
  clicks_.push_back({to_utf16(target), static_cast<double>(millis), position});
}

Token Lexer::next() {
  Token token;
  token.starts_line = skip_space_and_comments();
  token.position = position_;
  if (rest_.empty()) return token;

  if (is_digit(at()) || (at() == '.' && is_digit(at(1)))) {
    read_number(token);
  } else if (is_identifier_part(at(at() == '#' ? 1 : 0))) {
    token.kind = TokenKind::Word;
    token.text =
        take(std::find_if_not(rest_.begin() + 1, rest_.end(), is_identifier_part) - rest_.begin());
    token.spelling = to_utf8(token.text);
  } else if (at() == '"' || at() == '\'') {
    read_string(token);
  } else if (at() == '`') {
    token.kind = TokenKind::Backtick;
    take(1);
  } else {
    read_punctuator(token);
  }
  return token;
}

Token Lexer::peek() const { return Lexer(rest_, position_).next(); }

void Lexer::read_number(Token& token) {
  const bool has_radix =
      at() == '0' && std::u16string_view(u"xXoObB").find(at(1)) != std::u16string_view::npos;
  if (at() == '0' && (is_digit(at(1)) || at(1) == '_')) {
    refuse(position_, "a number with a leading zero", "drop the zero, or write 0o for octal");
  }
  std::u16string literal;
  bool may_take_point = !has_radix;
  while (true) {
    const bool after_exponent = !has_radix && (literal.ends_with(u'e') || literal.ends_with(u'E'));
    may_take_point &= !after_exponent;
    const bool after_digit =
        !literal.empty() && (has_radix ? literal.size() > 2 : is_digit(literal.back()));
    if (at() == '_' && after_digit &&
        (has_radix ? at(1) != '_' && is_identifier_part(at(1)) : is_digit(at(1)))) {
      take(1);
    } else if (at() == '.' && may_take_point) {
      may_take_point = false;
      literal += take(1);
    } else if (is_identifier_part(at()) || (after_exponent && (at() == '+' || at() == '-'))) {
      literal += take(1);
    } else {
      break;
    }
  }
  if (literal.ends_with(u'n')) refuse(token.position, "BigInt", "use an ordinary number");
  token.kind = TokenKind::Number;
  token.number = string_to_number(literal);
  if (std::isnan(token.number)) {
    throw InputError(token.position,
                     fmt::format("`{}` is not a number; correct it", to_utf8(literal)));
  }
}

void Lexer::read_string(Token& token) {
  token.kind = TokenKind::String;
  const char16_t quote = take(1)[0];
  while (at() != quote) {
    if (rest_.empty() || at() == '\n') {
      throw InputError(token.position, "this string never ends; close its quote on the same line");
    }
    if (at() == '\\') {
      read_escape(token.text);
    } else {
      token.text += take(1);
    }
  }
  take(1);
}

Lexer::TemplatePiece Lexer::template_piece() {
  const Position start = position_;
  std::u16string text;
  while (at() != '`' && !rest_.starts_with(u"${")) {
    if (rest_.empty())
      throw InputError(start, "this template never ends; close it with a backtick");
    if (at() == '\\') {
      read_escape(text);
    } else {
      text += take(1);
    }
  }
  const bool is_last = at() == '`';
  take(is_last ? 1 : 2);
  return {text, is_last};
}

void Lexer::read_escape(std::u16string& out) {
  const Position start = position_;
  const char16_t letter = at(1);
  take(2);
  if (letter == 'x' || letter == 'u') {
    const bool braced = letter == 'u' && at() == '{';
    if (braced) take(1);
    const std::size_t fixed_width = letter == 'x' ? 2 : 4;
    const std::size_t width = braced ? rest_.find(u'}') : fixed_width;
    const std::u16string_view digits = take(width);
    const double code_point = string_to_number(u"0x" + std::u16string(digits));
    if (digits.size() != width || trim(digits) != digits || !(code_point <= 0x10FFFF)) {
      throw InputError(start, R"(malformed escape; write \xFF, \uFFFF or \u{10FFFF})");
    }
    if (braced) take(1);
    append_code_point(out, static_cast<char32_t>(code_point));
    return;
  }
  if (is_digit(letter) && (letter != '0' || is_digit(at()))) {
    refuse(start, "an octal escape", R"(write it as \xFF)");
  }
  constexpr std::u16string_view kLetters = u"0bfnrtv";
  constexpr std::u16string_view kMeanings{u"\0\b\f\n\r\t\v", kLetters.size()};
  if (const std::size_t index = kLetters.find(letter); index != std::u16string_view::npos) {
    out += kMeanings[index];
  } else if (!has_line_end({&letter, 1})) {
    out += letter;
  }
}

void Lexer::read_punctuator(Token& token) {
  for (const std::u16string_view punctuator : kPunctuators) {
    if (punctuator[0] != at() || !rest_.starts_with(punctuator)) continue;
    if (punctuator == u"?." && is_digit(at(2))) continue;  // a ? .5 : b
    token.kind = TokenKind::Punctuator;
    token.spelling = to_utf8(take(punctuator.size()));
    return;
  }
  const bool is_quote = at() >= 0x2018 && at() <= 0x201F;
  const std::string shown = at() < 0x20 || at() == 0x7F
                                ? fmt::format("U+{:04X}", static_cast<unsigned>(at()))
                                : "`" + to_utf8(code_point_at(rest_, 0)) + "`";
  throw InputError(position_, fmt::format("unexpected character {}; {}", shown,
                                          is_quote ? "use straight quotes" : "remove it"));
}

}  // namespace loopcheck
