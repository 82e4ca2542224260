#pragma once

#include <string_view>

#include "model/syntax/program.hpp"

namespace loopcheck {

/// Shorthand for building a syntax tree. Children come in braced lists, which are evaluated in
/// order.
class Builder {
 public:
  using Nodes = std::initializer_list<NodeId>;
  static constexpr NodeId kNone = Program::kEmpty;

  explicit Builder(Program& program) : program_(program) {}

  NodeId node(Kind kind, Nodes children) { return program_.add({.kind = kind}, children); }
  NodeId node(Kind kind, Op op, Nodes children) {
    return program_.add({.kind = kind, .op = op}, children);
  }
  NodeId name(Symbol symbol) { return program_.add({.kind = Kind::Identifier, .name = symbol}); }
  NodeId name(std::u16string_view text) { return name(program_.symbols.intern(text)); }
  NodeId string(Symbol symbol) { return program_.add({.kind = Kind::String, .name = symbol}); }
  NodeId string(std::u16string_view text) { return string(program_.symbols.intern(text)); }
  NodeId number(double value) {
    return value < 0 ? node(Kind::Unary, Op::Negate, {number(-value)})
                     : program_.add({.kind = Kind::Number, .number = value});
  }
  NodeId member(NodeId object, Symbol property) {
    return program_.add({.kind = Kind::Member, .name = property}, {object});
  }
  NodeId member(Symbol object, Symbol property) { return member(name(object), property); }
  NodeId binary(Op op, Nodes operands) { return node(Kind::Binary, op, operands); }
  NodeId assign(Nodes target_and_value) { return node(Kind::Assign, target_and_value); }
  NodeId call(Nodes callee_and_arguments) { return node(Kind::Call, callee_and_arguments); }
  /// `object?.method()`
  NodeId call_if_defined(Symbol object, Symbol method) {
    const NodeId callee = member(object, method);
    program_[callee].flags.optional = true;
    return node(Kind::Chain, {call({callee})});
  }
  /// `{ key: value }`
  NodeId object(Symbol key, NodeId value) {
    return node(Kind::Object, {node(Kind::Property, {string(key), value})});
  }
  /// The body is a block or an expression.
  NodeId arrow(Nodes parameters, NodeId body, bool async = false) {
    return program_.add({.kind = Kind::Function, .flags = {.async = async, .arrow = true}},
                        {node(Kind::Parameters, parameters), body});
  }
  NodeId statement(NodeId expression) { return node(Kind::ExpressionStatement, {expression}); }
  NodeId declare(Op keyword, Nodes target_and_value) {
    return node(Kind::Declaration, keyword, {node(Kind::Declarator, target_and_value)});
  }
  NodeId when(Nodes condition_and_statement) {
    return node(Kind::If,
                {condition_and_statement.begin()[0], condition_and_statement.begin()[1], kNone});
  }
  NodeId log(NodeId value) { return statement(call({member("console"_name, "log"_name), value})); }

 protected:
  Program& program_;
};

}  // namespace loopcheck
