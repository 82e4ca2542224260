#include "model/syntax/parser.hpp"

namespace loopcheck {

NodeId Parser::statement() {
  const Nested nested(*this);
  if (at("{")) return block();
  if (accept(";")) return Program::kEmpty;
  if (at("function") || at_async_function()) return function(Kind::FunctionDeclaration);
  if (at("class")) return class_definition(Kind::ClassDeclaration);
  if (at("if")) return if_statement();
  if (at("for")) return for_statement();
  if (at("while")) return while_statement();
  if (at("do")) return do_statement();
  if (at("switch")) return switch_statement();
  if (at("try")) return try_statement();
  if (at("break")) return jump_statement(Kind::Break);
  if (at("continue")) return jump_statement(Kind::Continue);
  if (at("return")) return jump_statement(Kind::Return);
  if (at("throw")) return jump_statement(Kind::Throw);
  if (at("var") || at("let") || at("const")) {
    const NodeId result = declaration();
    end_statement();
    return result;
  }
  const Node node = here(Kind::ExpressionStatement);
  const NodeId value = expression();
  if (is_bare(value, Kind::Identifier) && accept(":")) {
    check_pattern(value, false);
    return add({.kind = Kind::Labelled, .name = program_[value].name, .position = node.position},
               {sub_statement()});
  }
  end_statement();
  return add(node, {value});
}

NodeId Parser::sub_statement() {
  if (at("let"))
    refuse(token_.position, "`let` as a name", "a declaration here needs braces around it");
  if (at("const") || at("class") || at("function") || at_async_function()) {
    throw InputError(token_.position, "syntax error: a declaration here needs braces around it");
  }
  return statement();
}

NodeId Parser::block() {
  const Node node = here(Kind::Block);
  expect("{");
  std::vector<NodeId> statements;
  while (!accept("}")) {
    if (token_.kind == TokenKind::End) unexpected("`}`");
    statements.push_back(statement());
  }
  return add(node, statements);
}

NodeId Parser::declaration(bool heads_a_loop) {
  Node node = here(Kind::Declaration);
  node.op = operator_spelled(token_.spelling, Op::Var, Op::Const).value_or(Op::None);
  advance();
  std::vector<NodeId> declarators;
  do {
    const NodeId target = binding_pattern();
    const NodeId value = accept("=") ? assignment() : Program::kEmpty;
    const bool needs_value = node.op == Op::Const || program_[target].kind != Kind::Identifier;
    const bool loop_gives_value = heads_a_loop && (at("of") || at("in"));
    if (needs_value && value == Program::kEmpty && !loop_gives_value) unexpected("`=`");
    declarators.push_back(add(at_start_of(target, Kind::Declarator), {target, value}));
  } while (accept(","));
  return add(node, declarators);
}

NodeId Parser::binding_pattern() {
  if (!at("[") && !at("{")) return identifier();
  const NodeId pattern = primary();
  check_pattern(pattern, false);
  return pattern;
}

NodeId Parser::condition() {
  expect("(");
  const NodeId value = expression();
  expect(")");
  return value;
}

NodeId Parser::if_statement() {
  const Node node = here(Kind::If);
  advance();
  const NodeId test = condition();
  const NodeId then = sub_statement();
  if (!accept("else")) return add(node, {test, then, Program::kEmpty});
  // `else;` stays as an empty block, since it still decides which `if` a later `else` is for.
  const Node empty_block = here(Kind::Block);
  const NodeId otherwise = sub_statement();
  return add(node, {test, then, otherwise == Program::kEmpty ? add(empty_block) : otherwise});
}

NodeId Parser::for_statement() {
  Node node = here(Kind::For);
  advance();
  node.flags.async = accept("await");
  expect("(");
  NodeId init = Program::kEmpty;
  const bool declares = at("var") || at("let") || at("const");
  if (declares) {
    init = declaration(true);
  } else if (!at(";")) {
    init = expression();
  }
  NodeId source = Program::kEmpty;
  if (is_bare(init, Kind::Binary) && program_[init].op == Op::In && at(")")) {
    node.kind = Kind::ForIn;
    source = program_.child(init, 1);
    init = program_.child(init, 0);
  } else if (at("of") || at("in")) {
    node.kind = at("of") ? Kind::ForOf : Kind::ForIn;
    advance();
    source = node.kind == Kind::ForOf ? assignment() : expression();
  }
  if (node.flags.async && node.kind != Kind::ForOf) unexpected("`of`");
  if (node.kind != Kind::For) {
    if (!declares) check_pattern(init, true);
    if (declares && (program_[init].child_count != 1 ||
                     program_.child(program_.child(init, 0), 1) != Program::kEmpty))
      throw InputError(program_[init].position,
                       "syntax error: this loop declares one variable, with no value");
    expect(")");
    return add(node, {init, source, sub_statement()});
  }
  expect(";");
  const NodeId test = at(";") ? Program::kEmpty : expression();
  expect(";");
  const NodeId step = at(")") ? Program::kEmpty : expression();
  expect(")");
  return add(node, {init, test, step, sub_statement()});
}

NodeId Parser::while_statement() {
  const Node node = here(Kind::While);
  advance();
  const NodeId test = condition();
  return add(node, {test, sub_statement()});
}

NodeId Parser::do_statement() {
  const Node node = here(Kind::DoWhile);
  advance();
  const NodeId body = sub_statement();
  expect("while");
  const NodeId test = condition();
  accept(";");
  return add(node, {body, test});
}

NodeId Parser::switch_statement() {
  const Node node = here(Kind::Switch);
  advance();
  std::vector<NodeId> parts{condition()};
  expect("{");
  for (bool has_default = false; !accept("}");) {
    const Node label = here(Kind::Case);
    NodeId test = Program::kEmpty;
    if (!has_default && accept("default")) {
      has_default = true;
    } else {
      expect("case");
      test = expression();
    }
    expect(":");
    const Node body = here(Kind::Block);
    std::vector<NodeId> statements;
    while (!at("case") && !at("default") && !at("}")) statements.push_back(statement());
    parts.push_back(add(label, {test, add(body, statements)}));
  }
  return add(node, parts);
}

NodeId Parser::jump_statement(Kind kind) {
  Node node = here(kind);
  advance();
  const bool has_operand =
      !at(";") && !at("}") && token_.kind != TokenKind::End && !token_.starts_line;
  if (kind == Kind::Break || kind == Kind::Continue) {
    if (has_operand) node.name = binding_name();
    end_statement();
    return add(node);
  }
  if (kind == Kind::Throw && !has_operand) unexpected("a value on the same line as `throw`");
  const NodeId value = has_operand ? expression() : Program::kEmpty;
  end_statement();
  return add(node, {value});
}

NodeId Parser::try_statement() {
  const Node node = here(Kind::Try);
  advance();
  const NodeId body = block();
  if (!at("catch") && !at("finally")) unexpected("`catch` or `finally`");
  NodeId parameter = Program::kEmpty;
  NodeId handler = Program::kEmpty;
  if (accept("catch")) {
    if (accept("(")) {
      parameter = binding_pattern();
      expect(")");
    }
    handler = block();
  }
  return add(node, {body, parameter, handler, accept("finally") ? block() : Program::kEmpty});
}

NodeId Parser::import_statement() {
  Node node = here(Kind::Import);
  advance();
  std::vector<NodeId> bindings;
  const auto bind = [&](Symbol exported) {
    const Node binding = here(Kind::Property);
    const NodeId key = add({.kind = Kind::String, .name = exported, .position = binding.position});
    bindings.push_back(add(binding, {key, identifier()}));
  };
  const bool has_default = token_.kind == TokenKind::Word;
  if (has_default) bind("default"_name);
  if (token_.kind != TokenKind::String) {
    if (!has_default || accept(",")) {
      if (accept("*")) {
        // Built-in modules export their own members, so the namespace serves as the default does.
        expect("as");
        bind("default"_name);
      } else {
        for (expect("{"); !accept("}");) {
          if (token_.kind != TokenKind::Word) unexpected("a name");
          const Symbol exported = program_.symbols.intern(token_.text);
          if (lexer_.peek().spelling == "as") {
            advance();
            advance();
          }
          bind(exported);
          if (!at("}")) expect(",");
        }
      }
    }
    expect("from");
  }
  if (token_.kind != TokenKind::String) unexpected("a module name in quotes");
  node.name = program_.symbols.intern(token_.text);
  advance();
  end_statement();
  return add(node, bindings);
}

}  // namespace loopcheck
