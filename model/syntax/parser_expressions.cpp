#include "model/syntax/parser.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

/// The operator of `=` (None) or of a compound assignment.
std::optional<Op> assignment_operator(const Token& token) {
  std::string_view spelling = token.spelling;
  if (token.kind != TokenKind::Punctuator || !spelling.ends_with('=')) return std::nullopt;
  if (operator_spelled(spelling, Op::Equal, Op::GreaterEqual)) return std::nullopt;
  spelling.remove_suffix(1);
  return operator_spelled(spelling, Op::None, Op::Power);
}

}  // namespace

NodeId Parser::expression() {
  NodeId left = assignment();
  while (at(",")) {
    Node node = here(Kind::Binary);
    node.op = Op::Comma;
    advance();
    left = add(node, {left, assignment()});
  }
  return left;
}

NodeId Parser::assignment() {
  const Nested nested(*this);
  if (at("yield")) return yield_expression();
  const NodeId left = binary(Precedence::Nullish);
  if (is_bare_arrow(left)) return left;
  if (accept("?")) {
    const NodeId then = assignment();
    expect(":");
    return add(at_start_of(left, Kind::Conditional), {left, then, assignment()});
  }
  const std::optional<Op> op = assignment_operator(token_);
  if (!op) return left;
  const Kind target = program_[left].kind;
  if (*op != Op::None && (target == Kind::Array || target == Kind::Object)) unexpected("`=`");
  check_pattern(left, true);
  Node node = at_start_of(left, Kind::Assign);
  node.op = *op;
  advance();
  return add(node, {left, assignment()});
}

bool Parser::at_closer() const {
  return token_.kind == TokenKind::End ||
         (token_.spelling.size() == 1 &&
          std::string_view(")]},;:=").find(token_.spelling) != std::string_view::npos) ||
         at("in");
}

NodeId Parser::yield_expression() {
  Node node = here(Kind::Yield);
  advance();
  node.flags.generator = !token_.starts_line && accept("*");
  const bool has_operand = node.flags.generator || (!token_.starts_line && !at_closer());
  return add(node, {has_operand ? assignment() : Program::kEmpty});
}

NodeId Parser::binary(Precedence loosest) {
  NodeId left = unary();
  while (!is_bare_arrow(left)) {
    const std::optional<Op> op = operator_spelled(token_.spelling, Op::Nullish, Op::Power);
    if (!op || info_of(*op).precedence < loosest) break;
    Node node = here(Kind::Binary);
    node.op = *op;
    advance();
    const Nested nested(*this);
    const Precedence level = info_of(*op).precedence;
    const NodeId right = binary(*op == Op::Power ? level : tighter_than(level));
    const auto is_and_or = [&](NodeId id) {
      return is_bare(id, Kind::Binary) && (program_[id].op == Op::And || program_[id].op == Op::Or);
    };
    if (is_bare_arrow(right) || (*op == Op::Nullish && (is_and_or(left) || is_and_or(right))) ||
        (*op == Op::Power && (is_bare(left, Kind::Unary) || is_bare(left, Kind::Await)))) {
      throw InputError(node.position, "syntax error: an operand here needs parentheses");
    }
    left = add(node, {left, right});
  }
  return left;
}

NodeId Parser::unary() {
  Node node = here(Kind::Unary);
  node.op = operator_spelled(token_.spelling, Op::Not, Op::Decrement).value_or(Op::None);
  if (node.op != Op::None || at("await")) {
    const Nested nested(*this);
    advance();
    if (node.op == Op::None && at_closer())
      refuse(node.position, "`await` as a name", "choose another");
    const NodeId operand = unary();
    if (is_bare_arrow(operand)) {
      throw InputError(node.position, "syntax error: an operand here needs parentheses");
    }
    if (node.op == Op::None) node.kind = Kind::Await;
    if (node.op != Op::Increment && node.op != Op::Decrement) return add(node, {operand});
    node.flags.prefix = true;
    return update(node, operand);
  }
  const NodeId first = primary();
  if (is_bare_arrow(first)) return first;
  const NodeId operand = accesses(first, true);
  if (token_.starts_line || (!at("++") && !at("--"))) return operand;
  node.op = at("++") ? Op::Increment : Op::Decrement;
  advance();
  return update(node, operand);
}

NodeId Parser::update(Node node, NodeId target) {
  const Kind kind = program_[target].kind;
  if (kind == Kind::Array || kind == Kind::Object) {
    throw InputError(node.position, "syntax error: `++` and `--` need a variable or a property");
  }
  check_pattern(target, true);
  node.kind = Kind::Update;
  return add(node, {target});
}

NodeId Parser::accesses(NodeId object, bool allows_calls) {
  bool chained = false;
  while (true) {
    const bool optional = allows_calls && accept("?.");
    chained |= optional;
    Node node = at_start_of(object, Kind::Call);
    node.flags.optional = optional;
    if (allows_calls && accept("(")) {
      std::vector<NodeId> parts{object};
      elements(")", parts);
      object = add(node, parts);
    } else if (accept("[")) {
      node.kind = Kind::Index;
      const NodeId key = expression();
      expect("]");
      object = add(node, {object, key});
    } else if (optional || accept(".")) {
      if (token_.kind != TokenKind::Word) unexpected("a property name");
      node.kind = Kind::Member;
      node.position = token_.position;
      node.name = program_.symbols.intern(token_.text);
      advance();
      object = add(node, {object});
    } else if (token_.kind == TokenKind::Backtick) {
      refuse(token_.position, "a tagged template", "call the function, or add a missing `;`");
    } else {
      return chained ? add(at_start_of(object, Kind::Chain), {object}) : object;
    }
  }
}

NodeId Parser::construction() {
  const Nested nested(*this);
  const Node node = here(Kind::New);
  advance();
  if (accept(".")) {
    expect("target");
    return add({.kind = Kind::Identifier, .name = "new.target"_name, .position = node.position});
  }
  const NodeId constructor = primary();
  if (is_bare_arrow(constructor))
    throw InputError(node.position, "syntax error: an arrow function cannot follow `new`");
  std::vector<NodeId> parts{accesses(constructor, false)};
  if (accept("(")) elements(")", parts);
  return add(node, parts);
}

NodeId Parser::primary() {
  if (token_.kind == TokenKind::Number) {
    Node node = here(Kind::Number);
    node.number = token_.number;
    advance();
    return add(node);
  }
  if (token_.kind == TokenKind::String) return word_as(Kind::String);
  if (token_.kind == TokenKind::Backtick) return template_literal();
  if (at("(")) return parenthesized_or_arrow();
  if (at("{")) return object_literal();
  if (at("[")) {
    const Node node = here(Kind::Array);
    advance();
    std::vector<NodeId> items;
    elements("]", items);
    return add(node, items);
  }
  if (token_.kind != TokenKind::Word) unexpected("an expression");
  if (at("function") || at_async_function()) return function(Kind::Function);
  if (at("new")) return construction();
  if (at("true")) return word_as(Kind::True);
  if (at("false")) return word_as(Kind::False);
  if (at("null")) return word_as(Kind::Null);
  if (at("class")) return class_definition(Kind::Class);
  if (at("this") || at("super") || (at_private_name() && lexer_.peek().spelling == "in"))
    return word_as(Kind::Identifier);

  Node function_node = here(Kind::Function);
  if (const Token next = at("async") ? lexer_.peek() : Token{};
      !next.starts_line &&
      (next.spelling == "(" ||
       (next.kind == TokenKind::Word && next.spelling != "of" && next.spelling != "in"))) {
    advance();
    function_node.flags.async = true;
    std::vector<NodeId> parameters;
    if (accept("(")) {
      elements(")", parameters);
    } else {
      parameters.push_back(identifier());
    }
    return arrow(function_node, parameters);
  }
  const NodeId name = identifier();
  return at("=>") ? arrow(function_node, {&name, 1}) : name;
}

NodeId Parser::parenthesized_or_arrow() {
  const Node function_node = here(Kind::Function);
  advance();
  std::vector<NodeId> items;
  elements(")", items);
  if (at("=>") || items.empty()) return arrow(function_node, items);
  NodeId value = Program::kEmpty;
  for (const NodeId item : items) {
    if (program_[item].kind == Kind::Spread) unexpected("`=>`");
    Node comma = at_start_of(item, Kind::Binary);
    comma.op = Op::Comma;
    value = value == Program::kEmpty ? item : add(comma, {value, item});
  }
  shapes_[value].parenthesized = true;
  return value;
}

NodeId Parser::arrow(Node node, std::span<const NodeId> parameters) {
  if (token_.starts_line) unexpected("`=>` on the same line as the parameters");
  expect("=>");
  node.flags.arrow = true;
  const NodeId list = parameter_list(parameters);
  return add(node, {list, at("{") ? block() : assignment()});
}

NodeId Parser::function(Kind kind) {
  Node node = here(kind);
  node.flags.async = accept("async");
  expect("function");
  node.flags.generator = accept("*");
  if (kind == Kind::FunctionDeclaration || !at("(")) node.name = binding_name();
  return parameters_and_body(node);
}

NodeId Parser::parameters_and_body(Node node) {
  expect("(");
  std::vector<NodeId> parameters;
  elements(")", parameters);
  const NodeId list = parameter_list(parameters);
  return add(node, {list, block()});
}

NodeId Parser::parameter_list(std::span<const NodeId> parameters) {
  const NodeId list = add(here(Kind::Parameters), parameters);
  check_pattern(list, false);
  return list;
}

NodeId Parser::template_literal() {
  const Node node = here(Kind::Template);
  std::vector<NodeId> parts;
  while (true) {
    // The lexer stands just past the current token, which is the backtick or a closing brace.
    const Lexer::TemplatePiece piece = lexer_.template_piece();
    Node text = here(Kind::String);
    text.name = program_.symbols.intern(piece.text);
    parts.push_back(add(text));
    advance();
    if (piece.is_last) return add(node, parts);
    parts.push_back(expression());
    if (!at("}")) unexpected("`}`");
  }
}

void Parser::elements(std::string_view closer, std::vector<NodeId>& out) {
  while (!accept(closer)) {
    if (closer == "]" && accept(",")) {
      out.push_back(Program::kEmpty);
      continue;
    }
    const Node spread = here(Kind::Spread);
    out.push_back(accept("...") ? add(spread, {assignment()}) : assignment());
    shapes_[out.back()].has_comma = at(",");
    if (!at(closer) && !accept(",")) unexpected(closer == "]" ? "`,` or `]`" : "`,` or `)`");
  }
}

}  // namespace loopcheck
