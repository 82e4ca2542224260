// Object literals and classes.
#include "model/syntax/parser.hpp"
#include "model/text.hpp"

namespace loopcheck {

NodeId Parser::object_literal() {
  const Node node = here(Kind::Object);
  advance();
  std::vector<NodeId> properties;
  while (!accept("}")) {
    const Node spread = here(Kind::Spread);
    properties.push_back(accept("...") ? add(spread, {assignment()}) : member(false));
    shapes_[properties.back()].has_comma = at(",");
    if (!at("}") && !accept(",")) unexpected("`,` or `}`");
  }
  return add(node, properties);
}

NodeId Parser::class_definition(Kind kind) {
  const Nested nested(*this);
  Node node = here(kind);
  advance();
  if (kind == Kind::ClassDeclaration || (!at("{") && !at("extends"))) node.name = binding_name();
  std::vector<NodeId> parts{accept("extends") ? accesses(primary(), true) : Program::kEmpty};
  for (expect("{"); !accept("}");) {
    if (!accept(";")) parts.push_back(member(true));
  }
  return add(node, parts);
}

bool Parser::accept_modifier(std::string_view word) {
  if (!at(word)) return false;
  const Token next = lexer_.peek();
  const bool key_follows = next.kind != TokenKind::Punctuator || next.spelling == "[" ||
                           next.spelling == "*" || (word == "static" && next.spelling == "{");
  return key_follows && !(word == "async" && next.starts_line) && accept(word);
}

NodeId Parser::member(bool in_class) {
  Node node = here(Kind::Property);
  Node method = here(Kind::Function);
  method.flags.method = true;
  node.flags.is_static = in_class && accept_modifier("static");
  if (node.flags.is_static && at("{"))
    return add(node, {Program::kEmpty, add(method, {parameter_list({}), block()})});
  NodeFlags& form = method.flags;
  form.async = accept_modifier("async");
  form.generator = accept("*");
  form.getter = !form.async && !form.generator && accept_modifier("get");
  form.setter = !form.async && !form.generator && !form.getter && accept_modifier("set");
  const bool is_method = form.async || form.generator || form.getter || form.setter;
  if (!in_class && !is_method && token_.kind == TokenKind::Word) {
    if (const Token next = lexer_.peek(); next.spelling != ":" && next.spelling != "(")
      return shorthand_property(node);
  }

  const NodeId key = member_key(node, in_class);
  if (is_method || at("(")) {
    const NodeId function = parameters_and_body(method);
    if ((form.getter || form.setter) &&
        program_[program_.child(function, 0)].child_count != (form.setter ? 1 : 0))
      throw InputError(node.position, "syntax error: a getter has no parameter, and a setter one");
    return add(node, {key, function});
  }
  if (!in_class) {
    expect(":");
    return add(node, {key, assignment()});
  }
  node.flags.field = true;
  const NodeId value = accept("=") ? assignment() : Program::kEmpty;
  end_statement();
  return add(node, {key, value});
}

NodeId Parser::member_key(Node& property, bool in_class) {
  if (accept("[")) {
    property.flags.computed = true;
    const NodeId key = assignment();
    expect("]");
    return key;
  }
  if (token_.kind == TokenKind::Number) {
    token_.text = to_utf16(number_to_string(token_.number));
  } else if ((token_.kind != TokenKind::Word && token_.kind != TokenKind::String) ||
             (at_private_name() && !in_class)) {
    unexpected("a property name");
  }
  return word_as(at_private_name() ? Kind::Identifier : Kind::String);
}

NodeId Parser::shorthand_property(Node property) {
  NodeId value = identifier();
  const NodeId key =
      add({.kind = Kind::String, .name = program_[value].name, .position = property.position});
  const bool has_default = accept("=");
  if (has_default) value = add(at_start_of(value, Kind::Assign), {value, assignment()});
  const NodeId result = add(property, {key, value});
  shapes_[result].needs_pattern = has_default;
  return result;
}

}  // namespace loopcheck
