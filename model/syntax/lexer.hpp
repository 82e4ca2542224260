#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/input_error.hpp"

namespace loopcheck {

enum class TokenKind : std::uint8_t { End, Word, Punctuator, Number, String, Backtick };

struct Token {
  TokenKind kind = TokenKind::End;
  /// The source text of a word or punctuator, in UTF-8.
  std::string spelling;
  /// The name of a word or the value of a string.
  std::u16string text;
  double number = 0;
  Position position;
  bool starts_line = false;
};

/// A `// @click TARGET at MS` comment.
struct ClickComment {
  std::u16string target;
  double millis;
  Position position;
};

class Lexer {
 public:
  explicit Lexer(std::u16string_view source);

  Token next();
  /// The token that next would return.
  Token peek() const;

  struct TemplatePiece {
    std::u16string text;
    bool is_last;
  };
  /// Reads template text from just after a backtick or the brace that ends a substitution.
  TemplatePiece template_piece();

  const std::vector<ClickComment>& clicks() const { return clicks_; }

 private:
  Lexer(std::u16string_view rest, Position position) : rest_(rest), position_(position) {}

  char16_t at(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : u'\0'; }
  std::u16string_view take(std::size_t count);
  std::u16string_view take_line();
  /// Returns whether a line ended.
  bool skip_space_and_comments();
  void read_click(std::u16string_view comment, Position position);
  void read_number(Token& token);
  void read_string(Token& token);
  void read_escape(std::u16string& out);
  void read_punctuator(Token& token);

  std::u16string_view rest_;
  Position position_{1, 1};
  std::vector<ClickComment> clicks_;
};

}  // namespace loopcheck
