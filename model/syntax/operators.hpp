#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace loopcheck {

/// Operators, and the keywords that tell declarations apart.
// clang-format off
enum class Op : std::uint8_t {
  None,
  Comma, Nullish, Or, And, BitOr, BitXor, BitAnd,
  Equal, NotEqual, StrictEqual, StrictNotEqual,
  Less, LessEqual, Greater, GreaterEqual, In, Instanceof,
  ShiftLeft, ShiftRight, ShiftRightUnsigned,
  Add, Subtract, Multiply, Divide, Remainder, Power,
  Not, BitNot, Negate, Plus, Typeof, Void, Delete,
  Increment, Decrement,
  Var, Let, Const,
};

/// How tightly an expression binds, loosest first.
enum class Precedence : std::uint8_t {
  Comma, Assignment, Conditional, Nullish, Or, And, BitOr, BitXor, BitAnd, Equality, Relational,
  Shift, Additive, Multiplicative, Power, Unary, Postfix, Call, Primary,
};
// clang-format on

constexpr Precedence tighter_than(Precedence level) {
  return static_cast<Precedence>(static_cast<int>(level) + 1);
}

struct OperatorInfo {
  std::string_view spelling;
  Precedence precedence;
};

inline constexpr auto kOperators = [] {
  using enum Precedence;
  // clang-format off
  return std::to_array<OperatorInfo>({
      {"", Primary},
      {",", Comma}, {"??", Nullish}, {"||", Or}, {"&&", And},
      {"|", BitOr}, {"^", BitXor}, {"&", BitAnd},
      {"==", Equality}, {"!=", Equality}, {"===", Equality}, {"!==", Equality},
      {"<", Relational}, {"<=", Relational}, {">", Relational}, {">=", Relational},
      {"in", Relational}, {"instanceof", Relational},
      {"<<", Shift}, {">>", Shift}, {">>>", Shift},
      {"+", Additive}, {"-", Additive},
      {"*", Multiplicative}, {"/", Multiplicative}, {"%", Multiplicative}, {"**", Power},
      {"!", Unary}, {"~", Unary}, {"-", Unary}, {"+", Unary},
      {"typeof", Unary}, {"void", Unary}, {"delete", Unary},
      {"++", Postfix}, {"--", Postfix},
      {"var", Primary}, {"let", Primary}, {"const", Primary},
  });
  // clang-format on
}();

constexpr const OperatorInfo& info_of(Op op) { return kOperators[static_cast<std::size_t>(op)]; }

/// Looks among the operators from `first` to `last`.
constexpr std::optional<Op> operator_spelled(std::string_view spelling, Op first, Op last) {
  for (auto op = static_cast<int>(first); op <= static_cast<int>(last); ++op) {
    const std::string_view known = info_of(static_cast<Op>(op)).spelling;
    if (known.size() == spelling.size() && (known.empty() || known[0] == spelling[0]) &&
        known == spelling)
      return static_cast<Op>(op);
  }
  return std::nullopt;
}

constexpr bool short_circuits(Op op) { return op == Op::Nullish || op == Op::Or || op == Op::And; }

}  // namespace loopcheck
